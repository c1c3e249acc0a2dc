//! Builds random programs.
//!
//! Three disciplines make their results the same everywhere.
//!
//! - Within a statement, a variable that one operand writes is used by no other, so the order of
//!   evaluation cannot matter.
//! - Every stored float is *tame*: a whole number under 1024 in size, and not a negative zero. A
//!   *wide* one is at most a sum of a few products of tame ones, so it is exact. It is wrapped
//!   before anything else can read it. Inexact results go to a sink that is never read.
//! - Between two barriers, memory that invocations share is only read, or only changed by one
//!   commutative atomic, or split so that each invocation has a part of its own.

mod control;
mod entry;
mod floats;
mod globals;
mod palette;
mod places;
mod statements;
mod values;

use crate::random::Random;
use crate::tree::*;
use crate::types::{Scalar::*, *};
use crate::{Config, Stage};
use places::{Access, Indices, Root};

/// Past about this many steps, a function gets no more loops or calls.
const STEP_BUDGET: u32 = 4000;
/// How far `+=` and `++` may move floats in all, which keeps them tame.
const DRIFT_BUDGET: u32 = 900;
/// Stands in an [`Effects`] for the order of discards and atomics.
const DISCARD: u128 = 1 << 127;

/// Sets of variables. Two variables that share a bit are only kept apart more than they need be.
#[derive(Clone, Copy, Default)]
struct Effects {
    reads: u128,
    writes: u128,
}

impl Effects {
    fn bit(variable: usize) -> u128 {
        1 << (variable % 127)
    }

    fn add(&mut self, other: Effects) {
        self.reads |= other.reads;
        self.writes |= other.writes;
    }

    fn commutes_with(self, other: Effects) -> bool {
        self.writes & (other.reads | other.writes) == 0 && self.reads & other.writes == 0
    }
}

/// What running a function does, at most.
#[derive(Clone, Copy, Default)]
struct Summary {
    effects: Effects,
    steps: u32,
    drift: u32,
    discards: bool,
}

/// What the statement being built may do, and how often it runs.
#[derive(Clone, Copy, Default)]
struct Context {
    breaks: bool,
    continues: bool,
    discards: bool,
    returns: Option<Ty>,
    repeats: u32,
    nesting: u32,
}

struct Builder {
    random: Random,
    exact: bool,
    program: Program,
    /// The few types that most variables have, so that whole values can meet.
    palette: Vec<Ty>,
    roots: Vec<Root>,
    /// The variable that reads prefer, which makes sources overlap their target.
    focus: Option<usize>,
    /// The output that all observed values are hashed into.
    trace: Expr,
    sink: Option<Expr>,
    /// The effects of the statement so far.
    effects: Effects,
    /// Whether expressions must have no effects.
    quiet: bool,
    context: Context,
    /// The summary of this function so far, and those of the finished ones.
    summary: Summary,
    summaries: Vec<Summary>,
    /// How many more statements to make.
    fuel: u32,
}

/// The program of a seed.
pub fn program(config: &Config, seed: u64) -> Program {
    use Stage::*;
    let mut random = Random(seed);
    random.0 ^= u64::from(random.word()) << 32;
    let mix = [(60, Compute), (15, Fragment), (11, Vertex), (7, Geometry), (7, TessControl)];
    let stage = config.stage.unwrap_or_else(|| random.weighted(&mix));
    let invocations = match stage {
        Compute if random.chance(60) => 1,
        Compute | TessControl => random.between(2, 4),
        Geometry => 1,
        Vertex | Fragment => 4,
    };
    let types = Types { row_major: random.chance(50), ..Types::default() };
    let mut builder = Builder {
        random,
        exact: config.exact,
        program: Program { stage, invocations, types, variables: vec![], functions: vec![] },
        palette: Vec::new(),
        roots: Vec::new(),
        focus: None,
        trace: Expr::number(Uint, 0),
        sink: None,
        effects: Effects::default(),
        quiet: false,
        context: Context::default(),
        summary: Summary::default(),
        summaries: Vec::new(),
        fuel: 0,
    };
    builder.choose_palette();
    builder.declare_globals();
    let functions = builder.random.between(0, (config.size / 6).min(12));
    for _ in 0..functions {
        builder.function(config.size / (2 * functions + 1));
    }
    builder.entry_point(if functions == 0 { config.size } else { config.size * 2 / 3 });
    builder.program
}

impl Builder {
    fn types(&self) -> &Types {
        &self.program.types
    }

    fn declare(&mut self, home: Home, ty: Ty) -> usize {
        let row_major = self.random.chance(50);
        self.program.variables.push(Variable { home, ty, initial: None, row_major });
        self.program.variables.len() - 1
    }

    fn note(&mut self, effects: Effects) {
        self.effects.add(effects);
        self.summary.effects.add(effects);
    }

    /// Starts an expression that runs after all those before it.
    fn sequence_point(&mut self) {
        self.effects = Effects::default();
    }

    fn spend(&mut self, steps: u32) {
        self.summary.steps = self.summary.steps.saturating_add(steps * self.context.repeats);
    }

    fn affords(&self, steps: u32) -> bool {
        self.summary.steps.saturating_add(steps.saturating_mul(self.context.repeats)) < STEP_BUDGET
    }

    /// Takes from the drift budget, if enough is left.
    fn drift(&mut self, amount: u32) -> Option<()> {
        let drift = self.summary.drift + amount * self.context.repeats;
        (drift <= DRIFT_BUDGET).then(|| self.summary.drift = drift)
    }

    fn quietly<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let quiet = std::mem::replace(&mut self.quiet, true);
        let built = build(self);
        self.quiet = quiet;
        built
    }

    /// Builds in another context, and forgets the variables declared meanwhile.
    fn within<T>(&mut self, context: Context, build: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, roots) = (std::mem::replace(&mut self.context, context), self.roots.len());
        let built = build(self);
        self.context = outer;
        self.roots.truncate(roots);
        built
    }
}
