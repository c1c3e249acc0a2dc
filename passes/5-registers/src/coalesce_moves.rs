use crate::forward_outputs::may_write_outputs;
use crate::internal::*;
use crate::terms::Register;
use nanopass::{Edit, Editor, Ir, Step, generic_step};
use rustc_hash::FxHashMap;

/// Sends a result straight to where its only reader would move it.
///
/// ```text
/// t = a * b;  u.xy = t;  u.z = c;  output = u;    =>    output.xy = a * b;  output.z = c;
/// ```
///
/// That removes most of the moves that vectors, phis and outputs leave. `allows` says whether the
/// machine can send a write to some components of a variable.
pub fn coalesce_moves<I: Ir + Has<Write> + Has<Read> + Has<Indexed>>(
    allows: impl Fn(&dyn Program, &Write, Var, &[u8]) -> bool + Send + Sync + 'static,
) -> Step<I, I> {
    generic_step!(I, "coalesce_moves", move |module| {
        let mut plan = Plan::of(&module, &allows);
        carry_out(module, plan.changed.is_empty(), &mut plan)
    })
}

/// Shader models 4 and 5 can send any result to a virtual register, and most to an output.
pub fn may_redirect_in_dxbc(p: &dyn Program, write: &Write, to: Var, _: &[u8]) -> bool {
    may_write_outputs(p, write) || p.variable_as::<Virtual>(to).is_some()
}

/// What becomes of a write: where it goes, and for each lane of its value the component, if it
/// still needs writing.
#[derive(Clone)]
struct Destination(Register, List<Option<u8>>);

type Allows<'a> = &'a dyn Fn(&dyn Program, &Write, Var, &[u8]) -> bool;

struct Plan<'a> {
    allows: Allows<'a>,
    /// How often each virtual register is read, and how often each of its components is written.
    counts: Vec<(u32, [u32; 4])>,
    changed: FxHashMap<Inst, Destination>,
}

/// The moves further down a block that a write could still do the work of.
#[derive(Default)]
struct Waiting {
    /// By the register that each reads.
    moves: FxHashMap<Var, Inst>,
    /// The components that nothing touches between here and the move that writes them.
    untouched: FxHashMap<(Register, u8), Inst>,
}

impl<'a> Plan<'a> {
    fn of(p: &dyn Program, allows: Allows<'a>) -> Self {
        let mut plan = Self {
            allows,
            counts: vec![(0, [0; 4]); p.var_count()],
            changed: FxHashMap::default(),
        };
        for (_, function) in p.functions() {
            p.walk(function.body, &mut |inst| plan.count(p, inst));
        }
        p.functions().for_each(|(_, function)| plan.search(p, function.body));
        plan
    }

    fn count(&mut self, p: &dyn Program, inst: Inst) {
        let in_virtual =
            |place: Place| place.as_var().filter(|&var| p.variable_as::<Virtual>(var).is_some());
        if let Some(var) = p.form::<Read>(inst).and_then(|read| in_virtual(read.place)) {
            self.counts[var.index()].0 += 1;
        } else if let Some(Write { place, lanes, .. }) = p.form(inst)
            && let Some(var) = in_virtual(*place)
        {
            lanes.iter().for_each(|&lane| self.counts[var.index()].1[usize::from(lane)] += 1);
        }
    }

    fn search(&mut self, p: &dyn Program, block: Block) {
        let mut waiting = Waiting::default();
        for &inst in p.block(block).insts.iter().rev() {
            if let Some(Read { place, lanes, .. }) = p.form(inst)
                && let Some(register) = Register::at(p, *place)
            {
                lanes.iter().for_each(|&lane| _ = waiting.untouched.remove(&(register, lane)));
            } else if let Some(write) = p.form::<Write>(inst)
                && let Some(register) = Register::at(p, write.place)
            {
                self.visit_write(p, inst, write, register, &mut waiting);
            } else if let blocks = p.blocks_of(inst)
                && (!blocks.is_empty() || sees_registers(p, inst))
            {
                waiting = Waiting::default();
                blocks.into_iter().for_each(|inner| self.search(p, inner));
            }
        }
    }

    fn visit_write(
        &mut self,
        p: &dyn Program,
        inst: Inst,
        write: &Write,
        own: Register,
        waiting: &mut Waiting,
    ) {
        let destination = self.redirect(p, write, own.0, waiting);
        let is_redirected = destination.is_some();
        let destination = destination
            .unwrap_or(Destination(own, write.lanes.iter().copied().map(Some).collect()));
        let source = p.made_by::<Read>(write.value).and_then(|read| read.place.as_var());
        let source = source.filter(|source| self.counts[source.index()].0 == 1);
        for &lane in destination.1.iter().flatten() {
            match source {
                Some(_) => waiting.untouched.insert((destination.0, lane), inst),
                None => waiting.untouched.remove(&(destination.0, lane)),
            };
        }
        waiting.moves.extend(source.map(|source| (source, inst)));
        if is_redirected || source.is_some() {
            self.changed.insert(inst, destination);
        }
    }

    /// Where a write to `var` can go instead, if a waiting move reads each of its components once.
    fn redirect(
        &mut self,
        p: &dyn Program,
        write: &Write,
        var: Var,
        waiting: &Waiting,
    ) -> Option<Destination> {
        let (&mover, (_, writes)) = (waiting.moves.get(&var)?, &self.counts[var.index()]);
        let read = &p.made_by::<Read>(p.op(mover).to::<Write>()?.value)?.lanes;
        let Destination(register, targets) = self.changed.get_mut(&mover)?;
        let position = |&lane: &u8| {
            let mut positions = (0..read.len()).filter(|&at| read[at] == lane);
            let only = positions
                .next()
                .filter(|_| positions.next().is_none() && writes[usize::from(lane)] == 1)?;
            (waiting.untouched.get(&(*register, targets[only]?)) == Some(&mover)).then_some(only)
        };
        let positions: List<_> = write.lanes.iter().map(position).collect::<Option<_>>()?;
        let components: List<_> = positions.iter().filter_map(|&at| targets[at]).collect();
        if !(self.allows)(p, write, register.0, &components) {
            return None;
        }
        Some(Destination(*register, positions.into_iter().map(|at| targets[at].take()).collect()))
    }
}

/// Whether an instruction may touch a register in a way that the search does not follow.
pub fn sees_registers(p: &dyn Program, inst: Inst) -> bool {
    let effects = p.op(inst).effects();
    p.form::<Read>(inst).is_some_and(|read| !memory::is_constant(p, read.place))
        || p.form::<Write>(inst).is_some()
        || effects.pinned && effects.is_observable()
        || p.form::<EmitVertex>(inst).is_some()
}

impl<I: Ir + Has<Write> + Has<Read> + Has<Indexed>> Edit<I> for Plan<'_> {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let (Some(Destination(register, targets)), Some(&Write { mut value, .. })) =
            (self.changed.remove(&inst), e.op(inst).to())
        else {
            return e.keep(self, inst);
        };
        let lanes: List<_> = targets.iter().flatten().copied().collect();
        if lanes.is_empty() {
            return;
        }
        if let Some(read) =
            e.made_by::<Read>(value).filter(|_| lanes.len() < targets.len()).cloned()
        {
            let left = read
                .lanes
                .iter()
                .zip(&targets)
                .filter_map(|(&lane, target)| target.and(Some(lane)));
            value = e.emit(Read { lanes: left.collect(), ..read });
        }
        let place = register.place(e);
        e.emit(Write { place, lanes, value });
    }
}
