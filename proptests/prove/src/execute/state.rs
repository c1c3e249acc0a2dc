//! What a symbolic run has done so far. A form's `eval` reaches it from [`Cells`], so each thread has one.

use super::memory::Region;
use super::{Effect, Summary};
use crate::internal::*;
use std::cell::RefCell;

/// An `eval` is not run for each of more values than this.
const MOST_ANSWERS: usize = 64;

pub struct State {
    pub store: Store,
    pub assumptions: Assumptions,
    pub run: Run,
    pub attempt: Attempt,
}

/// The bytes of the smallest part in which each public memory is held, and all private ones.
pub type Grains = BTreeMap<Option<Public>, u32>;

/// What all the programs that share a store take for granted. The first that meets each thing decides.
#[derive(Default)]
pub struct Assumptions {
    /// The least size of each buffer, in bytes.
    pub sizes: BTreeMap<BufferId, u32>,
    /// Whether the first program has been run.
    pub are_settled: bool,
    /// The specialisation constants that keep their defaults.
    pub fixed: FxHashSet<u32>,
    /// The memories that are not held in words.
    pub grains: Grains,
    /// Those for which that has turned out too coarse. If there are any, the run means nothing.
    pub finer: Grains,
    /// The buffers whose runtime arrays may end inside a word.
    pub ragged: BTreeSet<BufferId>,
}

#[derive(Default)]
pub struct Run {
    pub summary: Summary,
    pub regions: Vec<Region>,
    /// Where the fragment has been discarded.
    pub discarded: Option<Guard>,
    /// How many events have been handed on, and the epoch of images.
    pub events: Option<Term>,
    pub images: Option<Term>,
    /// How many of those events were calls.
    pub calls: Option<Term>,
}

/// Some inputs for which an `eval` is still to be run.
#[derive(Clone, Copy)]
pub struct Part {
    /// All the inputs that have reached the instruction.
    pub whole: Guard,
    pub path: Guard,
    /// What is defined there, since the `eval` has been seen to trap otherwise.
    pub trusted: Guard,
}

/// One call of an `eval`. Where that asks about the inputs, the path narrows, and the rest is left for another.
pub struct Attempt {
    pub part: Part,
    pub others: Vec<Part>,
    /// What to do instead of the last of `others`, if this attempt traps on an undefined value.
    pub if_it_traps: Option<Part>,
    pub has_effects: bool,
    pub problem: Option<Problem>,
}

pub enum Problem {
    /// The `eval` needs bits that may be anything.
    Opaque,
    /// It needs the other invocations of the subgroup.
    Collective,
    Unsupported(&'static str),
}

thread_local! {
    static STATE: RefCell<State> = RefCell::new(State::new(true));
}

pub fn with<R>(work: impl FnOnce(&mut State) -> R) -> R {
    STATE.with_borrow_mut(work)
}

impl Part {
    pub fn all(path: Guard) -> Self {
        Self { whole: path, path, trusted: ALWAYS }
    }
}

impl Attempt {
    pub fn new(part: Part) -> Self {
        Self { part, others: Vec::new(), if_it_traps: None, has_effects: false, problem: None }
    }
}

impl State {
    pub fn new(knows_identities: bool) -> Self {
        Cells::set_symbols(&Symbolic);
        Symbol::set_oracle(|symbol| with(|state| state.answer(symbol)));
        let attempt = Attempt::new(Part::all(ALWAYS));
        Self {
            store: Store::new(knows_identities),
            assumptions: Assumptions::default(),
            run: Run::default(),
            attempt,
        }
    }

    pub fn path(&self) -> Guard {
        self.attempt.part.path
    }

    /// A cell, as it is on this path.
    pub fn number(&mut self, cell: Cell) -> Number {
        let number = self.store.number(cell);
        self.store.narrow(number, self.attempt.part.path)
    }

    pub fn cell(&mut self, number: Number) -> Cell {
        let number = self.store.narrow(number, self.attempt.part.path);
        self.store.cell(number)
    }

    /// Whether a guard holds on this path. If it may or may not, it does from now on.
    pub fn decide(&mut self, guard: Guard) -> bool {
        let (holds, fails) =
            (self.store.and(self.path(), guard), self.store.but_not(self.path(), guard));
        if holds != NEVER && fails != NEVER {
            self.attempt.others.push(Part { path: fails, ..self.attempt.part });
            (self.attempt.part.path, self.attempt.if_it_traps) = (holds, None);
            if self.attempt.has_effects {
                self.attempt.problem =
                    Some(Problem::Unsupported("it looks at a value after it has written"));
            }
        }
        holds != NEVER
    }

    fn answer(&mut self, symbol: Symbol) -> Option<u64> {
        let (Number { defined, term }, before) =
            (self.number(Cell::Symbolic(symbol)), self.attempt.part);
        let Some(alternatives) =
            self.store.alternatives(term).filter(|all| all.len() <= MOST_ANSWERS)
        else {
            self.attempt.problem.get_or_insert(Problem::Opaque);
            return None;
        };
        let (trusted, undefined) =
            (self.store.and(before.path, before.trusted), self.store.not(defined));
        if self.store.and(trusted, undefined) != NEVER && self.decide(undefined) {
            let trusted = self.store.and(before.trusted, defined);
            self.attempt.if_it_traps =
                (self.path() != before.path).then_some(Part { trusted, ..before });
            return None;
        }
        alternatives.into_iter().find(|&(guard, _)| self.decide(guard)).map(|(_, bits)| bits)
    }

    /// Notes that the behaviour is undefined on this path, unless a guard holds.
    pub fn require(&mut self, guard: Guard) {
        let fails = self.store.but_not(self.path(), guard);
        self.run.summary.undefined.extend((fails != NEVER).then_some(fails));
    }

    /// Where what this path does can be seen.
    pub fn visible(&mut self) -> Guard {
        self.store.but_not(self.path(), self.run.discarded.unwrap_or(NEVER))
    }

    /// A count, which goes up by one where this path can be seen.
    pub fn advanced(&mut self, count: Option<Term>) -> Term {
        let (old, one, visible) = (
            count.unwrap_or_else(|| self.store.constant(0u32)),
            self.store.constant(1u32),
            self.visible(),
        );
        let new = self.store.primitive(Op::Add, Scalar::U32, &[old.into(), one.into()]);
        self.store.select(visible, new, old.into()).term
    }

    /// Notes something that can be seen, at a count among those of its memory or else of the stage.
    pub fn observe(&mut self, memory: Option<Public>, count: Option<Term>, effect: Effect) {
        let (count, visible) = (count.unwrap_or_else(|| self.store.constant(0u32)), self.visible());
        let Some(positions) = self.store.alternatives(count) else {
            return self.attempt.problem =
                Some(Problem::Unsupported("it may come after too many others"));
        };
        for (guard, position) in positions {
            let guard = self.store.and(guard, visible);
            self.run
                .summary
                .effects
                .entry((memory, position))
                .or_default()
                .extend((guard != NEVER).then(|| (guard, effect.clone())));
        }
        self.attempt.has_effects = true;
    }
}

struct Symbolic;

impl Symbols for Symbolic {
    fn primitive(&self, op: Op, scalar: Scalar, operands: &[Cell]) -> Cell {
        with(|state| {
            let operands: List<_> = operands.iter().map(|&cell| state.number(cell)).collect();
            let result = state.store.primitive(op, scalar, &operands);
            state.cell(result)
        })
    }

    fn choose(&self, operands: [Cell; 3]) -> Cell {
        with(|state| {
            let [condition, then, otherwise] = operands.map(|cell| state.number(cell));
            let guard = state.store.holds(condition.term);
            let chosen = state.store.select(guard, then, otherwise);
            let defined = state.store.and(condition.defined, chosen.defined);
            state.cell(Number { defined, ..chosen })
        })
    }

    fn converted(&self, from: Scalar, to: Scalar, cell: Cell) -> Cell {
        with(|state| {
            let number = state.number(cell);
            let result = state.store.converted(from, to, number);
            state.cell(result)
        })
    }
}
