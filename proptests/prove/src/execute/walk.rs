//! Steps through blocks. Paths that part at an instruction are merged again wherever they meet.

use super::Summary;
use super::memory::Predicated;
use super::state::{Attempt, Part, Problem, Run, State, with};
use super::world::Anything;
use crate::internal::*;
use nanopass::interpret::{Address, Jump, Left, Machine, Memory, Next, Registers};
use nanopass::{Block, Def, Form, Func, Inst, Var};
use nanoshade_ir::run::{DEVICE_MEMORY, Host};
use nanoshade_ir::{CooperativeMatrix, Pointee};
use nanoshade_properties::is_blurred;

#[derive(Clone, Copy)]
pub struct Limits {
    /// For how many rounds a loop is followed in which some inputs leave it.
    pub bound: u32,
    /// For how many rounds any loop is followed.
    pub most_rounds: u32,
    /// Where the program before this one was not followed, if there is one. This one is followed everywhere else.
    pub excused: Option<Guard>,
    /// Whether the result of a relaxed instruction is undefined, and not exact.
    pub blurs: bool,
}

/// Why a program cannot be followed.
pub type Stuck = String;

/// Some paths, and the values that they carry.
struct Flow {
    guard: Guard,
    values: Vec<Datum>,
}

/// The ways out of a block, by how they leave it.
type Exits = Vec<(Option<Jump>, Flow)>;

enum Call {
    Eval,
    Wake,
    Resume(Left),
}

struct Walker<'a> {
    program: &'a dyn Program,
    memory: Memory,
    host: Host,
    registers: Registers,
    /// The places that are one of several.
    places: FxHashMap<Def, Vec<(Guard, Address)>>,
    calls: Vec<Func>,
    /// Where the invocation has ended before the end of its entry function.
    stopped: Guard,
    limits: Limits,
}

/// What has become of the paths that reached one instruction.
#[derive(Default)]
struct Progress {
    calls: Vec<(Guard, Call)>,
    entries: Vec<(Block, Flow)>,
    done: Option<Flow>,
    places: Vec<(Guard, Address)>,
    /// Where it has trapped. Those paths may as well go on, and so the others need not say that they are not those.
    trapped: Vec<Guard>,
}

pub fn execute(program: &dyn Program, limits: Limits) -> Result<Summary, Stuck> {
    if program.forms().iter().any(|form| form.name == CooperativeMatrix::INFO.name) {
        return Err("the driver decides how a cooperative matrix is spread".into());
    }
    with(|state| state.run = Run::default());
    let (memory, host) =
        (Memory::symbolic(Predicated), Host::new(program.shader_header(), Anything::default()));
    let mut walker = Walker {
        program,
        memory,
        host,
        registers: Registers::new(program),
        places: FxHashMap::default(),
        calls: Vec::new(),
        stopped: NEVER,
        limits,
    };
    walker.allocate(program.globals(), ALWAYS)?;
    // Its epochs must count from the start, wherever the first address is.
    if program.may_have::<Pointee>() {
        let bytes = Pointee::MEMORY_BYTES.into();
        at_once(ALWAYS, "an address", || {
            walker.host.world().buffer(&mut walker.memory, DEVICE_MEMORY, bytes, true)
        })?;
    }
    with(|state| state.assumptions.are_settled = true);
    let exits = walker.call(program.entry(), Flow { guard: ALWAYS, values: Vec::new() }, &[])?;
    let ends = with(|state| {
        let stopped = state.store.but_not(walker.stopped, state.run.discarded.unwrap_or(NEVER));
        exits.iter().fold(stopped, |all, (_, flow)| state.store.or(all, flow.guard))
    });
    if program.stage() != Stage::Geometry && ends != NEVER {
        at_once(ends, "handing the outputs on", || {
            walker.host.hand_outputs_on(&mut walker.memory)
        })?;
    }
    with(|state| {
        if state.store.fuel == 0 {
            Err(TOO_LARGE.into())
        } else if !state.assumptions.finer.is_empty() {
            Err("it accesses a part of a word".into())
        } else {
            Ok(std::mem::take(&mut state.run.summary))
        }
    })
}

pub const TOO_LARGE: &str = "the shader is too large to follow";

/// Does something that may not depend on the inputs.
fn at_once<T>(path: Guard, what: &str, work: impl FnOnce() -> Result<T, Trap>) -> Result<T, Stuck> {
    with(|state| state.attempt = Attempt::new(Part::all(path)));
    let result = work().map_err(|trap| trap.to_string())?;
    let is_whole = with(|state| state.attempt.others.is_empty() && state.attempt.problem.is_none());
    if is_whole { Ok(result) } else { Err(format!("{what} has no symbolic meaning")) }
}

impl Progress {
    fn end(&mut self, guard: Guard, values: Vec<Datum>) {
        match &mut self.done {
            Some(done) => with(|state| done.merge(Flow { guard, values }, state)),
            None => self.done = Some(Flow { guard, values }),
        }
    }
}

impl Flow {
    fn merge(&mut self, other: Flow, state: &mut State) {
        self.guard = state.store.or(self.guard, other.guard);
        let guard = state.store.constrain(other.guard, self.guard);
        for (own, other) in self
            .values
            .iter_mut()
            .flat_map(|datum| datum.iter_mut())
            .zip(other.values.iter().flat_map(Datum::cells))
        {
            if *own != other {
                let (then, otherwise) = (state.store.number(other), state.store.number(*own));
                let merged = state.store.select(guard, then, otherwise);
                let merged = state.store.narrow(merged, self.guard);
                *own = state.store.cell(merged);
            }
        }
    }
}

fn merge<K: PartialEq>(all: &mut Vec<(K, Flow)>, key: K, flow: Flow) {
    match all.iter_mut().find(|(own, _)| *own == key) {
        Some((_, own)) => with(|state| own.merge(flow, state)),
        None => all.push((key, flow)),
    }
}

impl Walker<'_> {
    fn allocate(&mut self, variables: &[Var], path: Guard) -> Result<(), Stuck> {
        for (var, form) in
            variables.iter().filter_map(|&var| Some((var, self.program.variable(var)?)))
        {
            let mut machine =
                Machine::new(self.program, &mut self.memory, &mut self.host, &self.registers);
            let address = at_once(path, form.name(), || form.allocate(&mut machine))?;
            self.registers.set_variable(var, address);
        }
        Ok(())
    }

    fn call(&mut self, func: Func, flow: Flow, references: &[Address]) -> Result<Exits, Stuck> {
        if self.calls.contains(&func) {
            return Err("a function calls itself".into());
        }
        let function = self.program.function(func);
        for (def, address) in
            function.references.iter().filter_map(|place| place.def()).zip(references)
        {
            self.registers.set_place(def, address.clone());
        }
        self.allocate(&function.locals, flow.guard)?;
        self.calls.push(func);
        let exits = self.block(function.body, flow);
        self.calls.pop();
        exits
    }

    fn block(&mut self, block: Block, Flow { mut guard, values }: Flow) -> Result<Exits, Stuck> {
        let (data, mut exits) = (self.program.block(block), Exits::new());
        data.params
            .iter()
            .zip(values)
            .for_each(|(param, datum)| self.registers.set_value(param.def(), datum));
        for &inst in &data.insts {
            guard = self.inst(inst, guard, &mut exits)?;
            if guard == NEVER {
                return Ok(exits);
            }
        }
        if !data.diverges {
            exits.push((
                None,
                Flow {
                    guard,
                    values: data
                        .results
                        .iter()
                        .map(|&value| self.registers.value(value).clone())
                        .collect(),
                },
            ));
        }
        Ok(exits)
    }

    /// Runs an instruction to its end. It gives the paths that go on to the next, and adds those that jump to `exits`.
    fn inst(&mut self, inst: Inst, path: Guard, exits: &mut Exits) -> Result<Guard, Stuck> {
        let (blocks, mut progress) = (
            self.program.blocks_of(inst),
            Progress { calls: vec![(path, Call::Eval)], ..Progress::default() },
        );
        // The first block that was entered, who entered it last, and the rounds: those in which some paths have left, and all.
        let (mut head, mut rounds, mut last) = (None, [0, 0], 0);
        loop {
            while let Some((path, call)) = progress.calls.pop() {
                self.attempts(inst, path, &call, &mut progress, exits)?;
            }
            // Blocks take turns in the order of their fields, so that paths which will meet in one do so before it runs.
            let turn = |block: &Block| {
                (blocks.iter().position(|own| own == block).unwrap_or(0) + blocks.len() - last)
                    % blocks.len()
            };
            let Some(next) =
                (0..progress.entries.len()).min_by_key(|&at| turn(&progress.entries[at].0))
            else {
                break;
            };
            let (block, flow) = progress.entries.swap_remove(next);
            last = (last + turn(&block) + 1) % blocks.len();
            let (first, earlier) = head.get_or_insert((block, flow.guard));
            if *first == block {
                rounds = [
                    rounds[0] + u32::from(std::mem::replace(earlier, flow.guard) != flow.guard),
                    rounds[1] + 1,
                ];
                if self.gives_up(rounds, flow.guard) {
                    continue;
                }
            }
            for (jump, Flow { guard, values }) in self.block(block, flow)? {
                progress.calls.push((
                    guard,
                    Call::Resume(Left { block, jump, values, references: Vec::new() }),
                ));
            }
        }
        Ok(self.finish(inst, progress))
    }

    fn gives_up(&self, [parting, all]: [u32; 2], guard: Guard) -> bool {
        let Limits { bound, most_rounds, excused, .. } = self.limits;
        let excess = parting.saturating_sub(bound).max(all.saturating_sub(most_rounds));
        excess > 0
            && with(|state| {
                let is_excused =
                    excused.is_none_or(|excused| state.store.but_not(guard, excused) == NEVER);
                // The solver may yet find that these paths were given up before, under other atoms.
                let is_doubtful = !is_excused && excess > 1;
                state.run.summary.doubts.extend(is_doubtful.then_some(guard));
                state.run.summary.beyond.extend((is_excused || is_doubtful).then_some(guard));
                is_excused || is_doubtful
            })
    }

    /// Sets an instruction's results, and gives the paths that go on.
    fn finish(
        &mut self,
        inst: Inst,
        Progress { done, mut places, trapped, .. }: Progress,
    ) -> Guard {
        let Some(Flow { guard, values }) = done else { return NEVER };
        self.program
            .results(inst)
            .zip(values)
            .for_each(|(def, datum)| self.registers.set_value(def, datum));
        if let Some(def) = self.program.result(inst, 0).filter(|_| !places.is_empty()) {
            self.registers.set_place(def, places[0].1.clone());
            places.dedup_by(|next, kept| {
                (next.1 == kept.1)
                    .then(|| kept.0 = with(|state| state.store.or(kept.0, next.0)))
                    .is_some()
            });
            if places.len() > 1 {
                self.places.insert(def, places)
            } else {
                self.places.remove(&def)
            };
        }
        with(|state| trapped.into_iter().fold(guard, |all, guard| state.store.or(all, guard)))
    }

    /// Makes a call as often as it takes for each input on a path to have been in one.
    fn attempts(
        &mut self,
        inst: Inst,
        path: Guard,
        call: &Call,
        progress: &mut Progress,
        exits: &mut Exits,
    ) -> Result<(), Stuck> {
        let (op, whole) = (self.program.op(inst), Part::all(path));
        let (mut parts, mut outcomes, mut undefined) = (vec![whole], Vec::new(), Vec::new());
        while let Some(part) = parts.pop() {
            if !with(|state| {
                state.attempt = Attempt::new(part);
                state.store.spend(4)
            }) {
                return Err(TOO_LARGE.into());
            }
            self.choose_places(inst);
            let mut machine =
                Machine::new(self.program, &mut self.memory, &mut self.host, &self.registers);
            let next = match call {
                Call::Eval => op.eval(&mut machine),
                Call::Wake => op.wake(&mut machine),
                Call::Resume(left) => op.resume(&mut machine, left.clone()),
            };
            let mut attempt =
                with(|state| std::mem::replace(&mut state.attempt, Attempt::new(whole)));
            match (attempt.problem, next) {
                (Some(Problem::Unsupported(why)), _) => {
                    return Err(format!("`{}` cannot be followed: {why}", op.name()));
                }
                (Some(problem), _) => {
                    let result = with(|state| {
                        state.opaque(
                            self.program,
                            inst,
                            &self.registers,
                            matches!(problem, Problem::Collective),
                        )
                    });
                    outcomes = vec![(
                        path,
                        result
                            .ok_or_else(|| format!("`{}` has no symbolic meaning", op.name()))?
                            .into(),
                    )];
                    undefined.clear();
                    break;
                }
                (None, Ok(next)) => outcomes.push((attempt.part.path, next)),
                (None, Err(Trap::Undefined(_))) => {
                    let again = attempt
                        .if_it_traps
                        .zip(attempt.others.last_mut())
                        .map(|(again, last)| *last = again);
                    undefined.push((attempt.part.path, again.is_none()));
                }
                (None, Err(trap)) => return Err(trap.to_string()),
            }
            parts.extend(attempt.others);
        }
        with(|state| state.run.summary.undefined.extend(undefined.iter().map(|&(guard, _)| guard)));
        progress.trapped.extend(
            undefined.into_iter().filter_map(|(guard, is_dropped)| is_dropped.then_some(guard)),
        );
        for (_, next) in
            outcomes.iter_mut().filter(|_| self.limits.blurs && is_blurred(self.program, inst))
        {
            if let Next::Value(datum) = next {
                *datum = Datum::undefined(datum.len());
            }
        }
        outcomes.into_iter().try_for_each(|(guard, next)| self.follow(guard, next, progress, exits))
    }

    /// Narrows the path until each place that an instruction names is at one address.
    fn choose_places(&mut self, inst: Inst) {
        if !self.places.is_empty() {
            self.program.op(inst).visit(&mut |id| {
                if let Some((def, all)) =
                    id.def().and_then(|def| Some((def, self.places.get(&def)?)))
                {
                    let (_, address) = all[1..]
                        .iter()
                        .find(|&&(guard, _)| with(|state| state.decide(guard)))
                        .unwrap_or(&all[0]);
                    self.registers.set_place(def, address.clone());
                }
            });
        }
    }

    fn follow(
        &mut self,
        guard: Guard,
        next: Next,
        progress: &mut Progress,
        exits: &mut Exits,
    ) -> Result<(), Stuck> {
        match next {
            Next::Done => progress.end(guard, Vec::new()),
            Next::Value(datum) => progress.end(guard, vec![datum]),
            Next::Values(values) => progress.end(guard, values),
            Next::Place(address) => {
                progress.places.push((guard, address));
                progress.end(guard, Vec::new())
            }
            Next::Enter(block, values) => {
                merge(&mut progress.entries, block, Flow { guard, values })
            }
            Next::Jump(jump, values) => merge(exits, Some(jump), Flow { guard, values }),
            Next::Pause => progress.calls.push((guard, Call::Wake)),
            Next::Stop => self.stopped = with(|state| state.store.or(self.stopped, guard)),
            Next::Call(func, values, references) => {
                let block = self.program.function(func).body;
                for (jump, Flow { guard, values }) in
                    self.call(func, Flow { guard, values }, &references)?
                {
                    progress.calls.push((
                        guard,
                        Call::Resume(Left { block, jump, values, references: references.clone() }),
                    ));
                }
            }
        }
        Ok(())
    }
}
