//! Judges one program against the one before it.

use crate::execute::{Grains, Limits, MOST_WORDS, State, Summary, TOO_LARGE, execute, with};
use crate::internal::*;
use crate::smt::{Answer, Detail, Query, Solver, reachable};
use crate::{Refutation, Verdict, refinement, replay};
use nanopass::{AnyStep, Form};
use nanoshade_ir::run::{BufferShape, DEVICE_MEMORY};
use nanoshade_ir::{Length, Mode, Spec, Specialized};
use nanoshade_properties::{
    Failure, Pair, apply, has_blurred, is_unchanged, on_large_stack, with_bindings,
};
use std::time::{Duration, Instant};

/// The work that one symbolic run or one comparison may do, in about a second and 200 MB.
const FUEL: u64 = 12_000_000;
/// A store with more nodes is dropped between two passes.
const MOST_NODES: usize = 3_000_000;
/// Loops that all end within so many rounds are followed to their ends, if that costs little more than the bound does.
const SHORT_LOOP: u32 = 32;
/// Storage buffers that the interpreter can hold with ease.
const FEW_WORDS: u32 = 4096;

/// How often a proof starts again with memories in smaller grains.
const MOST_RESTARTS: usize = 6;

const NO_RUN: &str = "no run has a meaning and ends within the bound";

/// Proves passes on a shader.
#[derive(Clone, Debug)]
pub struct Prover {
    solver: Solver,
    /// For how many rounds a loop is followed, if the inputs decide when it ends.
    pub bound: u32,
    /// For how many rounds any loop is followed.
    pub most_rounds: u32,
    /// How long the solver may take on one pass.
    pub time: Duration,
    /// Whether identities of floats such as `x * 1 = x` are taken as known. If not, the solver must show them.
    pub knows_identities: bool,
}

/// The programs that share one store.
struct Session<'a> {
    prover: &'a Prover,
    /// The shader as it was written.
    source: &'a dyn Program,
    fixed: FxHashSet<u32>,
    /// Where the runtime array of a buffer starts, and the bytes from one element to the next.
    tails: BTreeMap<BufferId, [u32; 2]>,
    grains: Grains,
    /// Whether the results of relaxed instructions are undefined.
    blurs: bool,
    /// The summary of the last program, and the bound that it has.
    last: Option<(Summary, u32)>,
    /// Faults that have been shown impossible, each with excuses that were enough.
    settled: FxHashMap<Guard, BTreeSet<Guard>>,
}

impl Prover {
    /// It fails if there is no solver, and says how to get one.
    pub fn new() -> Result<Self, String> {
        Ok(Self {
            solver: Solver::find()?,
            bound: 4,
            most_rounds: 1025,
            time: Duration::from_secs(10),
            knows_identities: true,
        })
    }

    /// Whether `after` does all that `before` does.
    pub fn compare(&self, before: &dyn Program, after: &dyn Program) -> Verdict {
        on_large_stack(|| {
            Session::new(self, before, !after.ir().has(Specialized::INFO)).judge(
                "the two differ",
                before,
                after,
            )
        })
    }

    /// Runs `steps` on `start`, which is `source` or was made from it, and calls `each` with each one's verdict. It has none
    /// if it is inexact or does nothing. They end with one that is refuted, or that refuses the program.
    pub fn steps(
        &self,
        source: &dyn Program,
        start: &dyn Program,
        steps: &[AnyStep],
        mut each: impl FnMut(&AnyStep, Option<Verdict>) + Send,
    ) {
        on_large_stack(|| {
            let mut session = Session::new(
                self,
                source,
                steps.iter().any(|step| !step.to.has(Specialized::INFO)),
            );
            let mut before = start.boxed();
            for step in steps {
                let after = match apply(step, &*before) {
                    Ok(Some(after)) => after,
                    Ok(None) => return,
                    Err(failure) => return each(step, Some(Verdict::refuted(failure, None))),
                };
                let is_same = is_unchanged(&*before, &*after);
                let verdict = (!is_same && step.tolerance == 0.0)
                    .then(|| session.judge(step.name, &*before, &*after));
                session.last = session.last.take().filter(|_| is_same || verdict.is_some());
                let is_refuted = matches!(verdict, Some(Verdict::Refuted(_)));
                each(step, verdict);
                if is_refuted {
                    return;
                }
                before = after;
            }
        })
    }
}

/// The specialisation constants that sizes depend on, or with `all` every one.
fn fixed_constants(p: &dyn Program, all: bool) -> FxHashSet<u32> {
    let (fixed, header) = (std::cell::RefCell::new(FxHashSet::default()), p.shader_header());
    let note = |spec: &Spec| {
        spec.compute(&|id, default| {
            fixed.borrow_mut().insert(id);
            Cell::Known(default.cell())
        })
    };
    let lengths =
        (0..p.type_count()).filter_map(|ty| Some(p.array(nanopass::Key::from_index(ty))?.1));
    let sizes = header.modes.iter().filter_map(|mode| {
        if let Mode::LocalSize(x, y, z) = mode { Some([x, y, z]) } else { None }
    });
    lengths
        .chain(sizes.flatten())
        .filter_map(Length::spec)
        .chain(header.constants.iter().filter(|_| all).cloned())
        .for_each(|spec| _ = note(&spec));
    fixed.into_inner()
}

impl<'a> Session<'a> {
    fn new(prover: &'a Prover, source: &'a dyn Program, takes_defaults: bool) -> Self {
        let bound = with_bindings(source);
        let tails: BTreeMap<_, _> = BufferShape::all(&*bound)
            .into_iter()
            .filter_map(|shape| {
                let (start, _, step) =
                    shape.tail().filter(|tail| shape.id != DEVICE_MEMORY && tail.2 > 0)?;
                Some((shape.id, [start as u32, step as u32]))
            })
            .collect();
        // No grain may reach past the end of a buffer.
        let grain = |(&id, [start, step]): (&BufferId, &[u32; 2])| {
            (Some(Public::Buffer(id)), 1 << (start | step | 4).trailing_zeros())
        };
        Self {
            prover,
            source,
            grains: tails.iter().map(grain).collect(),
            tails,
            blurs: false,
            fixed: fixed_constants(source, takes_defaults),
            last: None,
            settled: FxHashMap::default(),
        }
    }

    fn judge(
        &mut self,
        culprit: &'static str,
        before: &dyn Program,
        after: &dyn Program,
    ) -> Verdict {
        let pair = Pair { source: self.source, before, after, culprit };
        if let Some(failure) = pair.static_failure() {
            return Verdict::refuted(failure, None);
        }
        self.decide(&pair).and_then(|exact| self.with_precision(&pair, exact)).unwrap_or_else(
            |reason| {
                (reason != NO_RUN)
                    .then(|| pair.search())
                    .flatten()
                    .map_or(Verdict::Unknown(reason), |(failure, case)| {
                        Verdict::refuted(failure, Some(case))
                    })
            },
        )
    }

    /// Adds to a verdict on exact results that nothing has come to depend on a relaxed instruction.
    fn with_precision(&mut self, pair: &Pair, exact: Verdict) -> Result<Verdict, String> {
        if matches!(exact, Verdict::Refuted(_)) || !has_blurred(pair.after) {
            return Ok(exact);
        }
        (self.blurs, self.last) = (true, None);
        let blurred = self.decide(pair);
        (self.blurs, self.last) = (false, None);
        match blurred {
            // Every run branches on a relaxed result, so nothing after that is exact.
            Err(reason) if reason == NO_RUN => Ok(exact),
            blurred => Ok(exact.and(blurred?)),
        }
    }

    fn limits(&self, bound: u32, excused: Option<Guard>) -> Limits {
        Limits { bound, most_rounds: self.prover.most_rounds, excused, blurs: self.blurs }
    }

    /// Summarises a program in a new store.
    fn start(&mut self, program: &dyn Program) -> Result<(Summary, u32), String> {
        self.settled.clear();
        let run = |bound, fuel| {
            with(|state| {
                *state = State::new(self.prover.knows_identities);
                (state.store.fuel, state.assumptions.fixed) = (fuel, self.fixed.clone());
                let ragged = self.tails.iter().filter(|(_, [start, step])| (start | step) % 4 != 0);
                state.assumptions.ragged = ragged.map(|(&id, _)| id).collect();
                state.assumptions.grains = self.grains.clone();
            });
            execute(program, self.limits(bound, None)).map(|summary| (summary, bound))
        };
        // Later programs are larger, so the first must leave room.
        let mut bounds = [self.prover.bound, self.prover.bound.min(2), 1].into_iter();
        let first = loop {
            match run(bounds.next().ok_or(TOO_LARGE)?, FUEL / 4) {
                Err(reason) if reason == TOO_LARGE => {}
                result => break result?,
            }
        };
        if first.0.beyond.is_empty() || !(first.1..self.prover.most_rounds).contains(&SHORT_LOOP) {
            return Ok(first);
        }
        let spent = FUEL / 4 - with(|state| state.store.fuel);
        run(SHORT_LOOP, (16 * spent).min(FUEL / 16))
            .ok()
            .filter(|(whole, _)| whole.beyond.is_empty())
            .map_or_else(|| run(first.1, FUEL), Ok)
    }

    /// Only a run shows which memories are accessed in parts of words.
    fn decide(&mut self, pair: &Pair) -> Result<Verdict, String> {
        for _ in 0..MOST_RESTARTS {
            let result = self.attempt(pair);
            let finer = with(|state| std::mem::take(&mut state.assumptions.finer));
            if finer.is_empty() {
                return result;
            }
            self.grains.extend(finer);
            self.last = None;
        }
        self.attempt(pair)
    }

    fn attempt(&mut self, pair: &Pair) -> Result<Verdict, String> {
        let last = self
            .last
            .take()
            .filter(|_| with(|state| state.store.fuel > 0 && state.store.len() < MOST_NODES));
        let (old, bound) = last.map_or_else(|| self.start(pair.before), Ok)?;
        let beyond = with(|state| {
            state.store.fuel = FUEL;
            old.beyond.iter().fold(NEVER, |all, &guard| state.store.or(all, guard))
        });
        if beyond == ALWAYS || old.undefined.contains(&ALWAYS) {
            return Err(NO_RUN.into());
        }
        let new = execute(pair.after, self.limits(bound, Some(beyond)))?;
        let (faults, excuses) = with(|state| self.open_questions(state, &old, &new, beyond));
        if with(|state| state.store.fuel == 0) {
            return Err(TOO_LARGE.into());
        }
        self.last = Some((new, bound));
        if !faults.is_empty()
            && let Some(refuted) = self.solve(pair, &faults, &excuses)?
        {
            return Ok(refuted);
        }
        self.settled.extend(
            faults
                .into_iter()
                .map(|fault| (fault, old.undefined.iter().copied().chain([beyond]).collect())),
        );
        Ok(if beyond == NEVER { Verdict::Proved } else { Verdict::Bounded(bound) })
    }

    /// The faults that only the solver can rule out, and what excuses them.
    fn open_questions(
        &self,
        state: &mut State,
        old: &Summary,
        new: &Summary,
        beyond: Guard,
    ) -> (Vec<Guard>, Vec<Guard>) {
        state.store.fuel = FUEL;
        let sizes: BTreeMap<_, _> = self.tails.keys().map(|&id| (id, state.size_of(id))).collect();
        let State { store, assumptions, .. } = state;
        let mut excuses: BTreeSet<_> = old.undefined.iter().copied().chain([beyond]).collect();
        let is_settled = |fault: &Guard| {
            excuses.contains(fault)
                || self.settled.get(fault).is_some_and(|enough| enough.is_subset(&excuses))
        };
        let mut faults: Vec<_> = refinement::faults(store, old, new)
            .into_iter()
            .filter(|fault| !is_settled(fault))
            .collect();
        faults.retain(|&fault| store.but_not(fault, beyond) != NEVER);
        // What is true of every world is an excuse wherever it is false.
        let mut quads = Vec::new();
        for term in if faults.is_empty() {
            Vec::new()
        } else {
            reachable(store, faults.iter().chain(&excuses).copied())
        } {
            match store.node(term).clone() {
                Node::Unknown(Unknown::Input(Input::Words(id)), ..) => {
                    let [least, most] = [assumptions.sizes[&id].div_ceil(4), MOST_WORDS]
                        .map(|words| store.constant(words));
                    excuses.extend([
                        store.compare(Op::Lt, Scalar::U32, term, least),
                        store.compare(Op::Lt, Scalar::U32, most, term),
                    ]);
                    if let Some(&[start, step]) = self.tails.get(&id) {
                        let (count, one, most) = (
                            store.unknown(Unknown::Form(format!("the length of {id:?}")), 32, &[]),
                            store.constant(1u32),
                            store.constant(4 * MOST_WORDS / step),
                        );
                        let bytes = store.sum([(one, start), (count, step)]);
                        excuses.extend([
                            store.compare(Op::Ne, Scalar::U32, sizes[&id], bytes),
                            store.compare(Op::Lt, Scalar::U32, most, count),
                        ]);
                    }
                }
                node @ Node::Unknown(Unknown::Together(path), ..) => {
                    quads.push((path, store.atom(node)))
                }
                _ => {}
            }
        }
        for (&(narrow, all_in_narrow), &(wide, all_in_wide)) in
            quads.iter().flat_map(|one| quads.iter().map(move |other| (one, other)))
        {
            if store.but_not(narrow, wide) == NEVER {
                excuses.insert(store.but_not(all_in_narrow, all_in_wide));
            }
        }
        (faults, excuses.into_iter().collect())
    }

    /// It gives a refutation, or nothing if no fault is possible.
    fn solve(
        &self,
        pair: &Pair,
        faults: &[Guard],
        excuses: &[Guard],
    ) -> Result<Option<Verdict>, String> {
        let (deadline, mut reason) = (Instant::now() + self.prover.time, String::new());
        let details = with(|state| Query::new(&state.store, faults, excuses).details());
        for (position, &detail) in details.iter().enumerate() {
            let time = deadline.saturating_duration_since(Instant::now())
                / if position + 1 == details.len() { 1 } else { 2 };
            let ask = |excuses: &[Guard]| {
                with(|state| {
                    Query::new(&state.store, faults, excuses).ask(&self.prover.solver, detail, time)
                })
            };
            let mut model = match ask(excuses) {
                Answer::Impossible => return Ok(None),
                Answer::Possible(model) => model,
                Answer::Unknown(why) => {
                    reason = why;
                    continue;
                }
            };
            if let Some(large) = large_buffers(&model)
                && let Answer::Possible(smaller) = ask(&[excuses, &large].concat())
            {
                model = smaller;
            }
            let cases = with(|state| replay::cases(&state.store, &model, pair.before));
            let found = cases
                .iter()
                .find_map(|case| pair.replay(case))
                .or_else(|| (detail == Detail::Linear).then(|| pair.search())?);
            if let Some((failure, case)) = found {
                return Ok(Some(Verdict::refuted(failure, Some(case))));
            }
            reason = "the solver finds a difference that the interpreter does not".into();
        }
        Err(reason)
    }
}

/// Where each buffer is large, if a model has one that is.
fn large_buffers(model: &FxHashMap<Term, u64>) -> Option<Vec<Guard>> {
    with(|State { store, assumptions, .. }| {
        let limit = |term: &Term| match *store.node(*term) {
            Node::Unknown(Unknown::Input(Input::Words(id)), ..) => {
                Some((*term, FEW_WORDS + assumptions.sizes[&id] / 4))
            }
            _ => None,
        };
        let sizes: BTreeMap<_, _> = model.keys().filter_map(limit).collect();
        sizes.iter().any(|(term, &limit)| model[term] > limit.into()).then(|| {
            sizes
                .into_iter()
                .map(|(term, limit)| {
                    let limit = store.constant(limit);
                    store.compare(Op::Lt, Scalar::U32, limit, term)
                })
                .collect()
        })
    })
}

impl Verdict {
    fn refuted(failure: Failure, case: Option<nanoshade_ir::run::Case>) -> Self {
        Self::Refuted(Box::new(Refutation { failure, case: case.unwrap_or_default() }))
    }
}
