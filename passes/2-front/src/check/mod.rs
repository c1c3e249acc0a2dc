//! The checker that both languages share. It walks the tree once, and writes IR as it goes.

mod access;
mod atomics;
mod bindings;
mod bodies;
mod built_ins;
mod calls;
mod constants;
mod construct;
mod convert;
mod declare;
mod dialect;
mod driver;
mod entities;
mod expression;
pub mod foreign;
mod functions;
mod handles;
mod hints;
mod instances;
mod interface;
mod ir_types;
mod layout;
mod literals;
mod operators;
mod outputs;
mod peek;
mod pieces;
mod program;
mod propagation;
mod qualifiers;
mod reach;
mod references;
mod requests;
mod site;
mod specials;
mod stage;
mod statement;
mod term;
mod types;
mod variables;
mod views;

pub use built_ins::*;
pub use calls::Pending;
pub use constants::folding_math;
pub use convert::{BROADCAST, RESHAPE, TRUNCATE};
pub use dialect::{Declared, Dialect, Policy};
pub use entities::Entity;
pub use foreign::Said;
pub use functions::{DefaultArgument, Function, Parameter, Passing, Prototype};
pub use instances::Instantiation;
pub use interface::Part;
pub use layout::{Laid, Rules};
pub use operators::{Family, meaning};
pub use program::{File, Goal, inspect, program};
pub use qualifiers::{Entry, Qualifiers, Tag};
pub use reach::lost_initializer;
pub use references::{Reference, Target};
pub use site::Site;
pub use stage::entry_points;
pub use term::{Held, Rights, Storage, Term};
pub use types::*;
pub use variables::Initializer;
pub use views::BitField;

use crate::internal::*;
use crate::{Options, glsl};
use nanoshade_diagnostics::Diagnostics;

/// Says that an error has been reported, so that nothing which depends on it reports another.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

/// The outcome of checking something.
pub type Checked<T = ()> = Result<T, Reported>;

/// The state of the walk over the files of a stage.
pub struct Checker<'u> {
    /// The file that is being checked.
    pub unit: &'u ast::Unit,
    pub names: &'u Names<'u>,
    /// All the files of the program.
    pub files: &'u [File<'u>],
    pub dialect: &'u dyn Dialect,
    pub policy: Policy,
    pub options: &'u Options,
    pub goal: Goal,
    pub stage: Stage,
    pub b: Writer,
    pub diagnostics: Diagnostics,
    pub types: Types,

    pub functions: Vec<Function<'u>>,
    pub glsl: glsl::State,
    pub file: glsl::FileState,
    pub link: glsl::Link,
    pub hlsl: crate::hlsl::State<'u>,
    pub instances: instances::Instances,
    /// What the source gives by SPIR-V's numbers.
    pub foreign: Vec<Said>,
    /// The module's entry. It runs the initialisers of globals, then the shader's own entry.
    start: Func,
    entities: entities::Entities,
    peeked: peek::Peeked,
    /// The overloads that a name in scope stands for.
    pub overloads: Vec<Vec<usize>>,
    /// The overloads of each name, in all files so far.
    all_overloads: FxHashMap<Symbol, Vec<usize>>,
    /// How many functions are declared and not yet defined.
    pub prototypes: u32,
    pub body: functions::Body,
    /// What the initialisers of globals need.
    start_needs: reach::Needs,
    pub constants: constants::Constants,
    pub known: propagation::Known,
    /// The floats that have no suffix, and have not met a type yet.
    literals: FxHashMap<Value, literals::Exact>,
    /// What each [`Held::View`] is.
    views: Vec<(Term, views::View)>,
    /// The globals whose handles are taken.
    pub handled: FxHashSet<Var>,
    /// The globals that are an error to use.
    unusable: FxHashMap<DeclarationId, Diagnostic>,
    /// The components of the initialisers of uniforms, by their names.
    pub initials: FxHashMap<ast::Occurrence, Vec<Literal>>,
    requests: requests::Requests,
    locations: interface::Locations,
    lowered: FxHashMap<Type, TypeId>,
    laid_out: FxHashMap<(Type, Rules, bool), layout::Laid>,
}

impl<'u> Checker<'u> {
    fn new(
        File { unit, names, stage, start }: File<'u>,
        files: &'u [File<'u>],
        dialect: &'u dyn Dialect,
        options: &'u Options,
        goal: Goal,
        carried: program::Carried,
    ) -> Self {
        let program::Carried { diagnostics, types, mut requests, link } = carried;
        let mut b = Writer::with_room(dialect.header(stage), unit.expression_count() * 5 / 4);
        b.span = start;
        let start = b.declare_function(&*options.entry, &[], &[], &[]);
        requests.constant_ids.clear();
        Self {
            unit,
            names,
            files,
            dialect,
            policy: dialect.policy(options),
            options,
            goal,
            stage,
            b,
            diagnostics,
            types,
            start,
            requests,
            link,
            functions: Vec::new(),
            glsl: Default::default(),
            file: Default::default(),
            hlsl: Default::default(),
            instances: Default::default(),
            foreign: Vec::new(),
            entities: Default::default(),
            peeked: Default::default(),
            overloads: Vec::new(),
            all_overloads: Default::default(),
            prototypes: 0,
            body: Default::default(),
            start_needs: Default::default(),
            constants: Default::default(),
            known: Default::default(),
            literals: Default::default(),
            views: Default::default(),
            handled: Default::default(),
            unusable: Default::default(),
            initials: Default::default(),
            locations: Default::default(),
            lowered: Default::default(),
            laid_out: Default::default(),
        }
    }

    fn walk(&mut self, files: &[File<'u>]) {
        self.dialect.begin_stage(self);
        for file in files {
            self.walk_file(file);
        }
        if !self.must_stop() {
            self.starting(|this| this.finish(files[0].start));
        }
        // A limit leaves invalid ids behind, so the walk ends at the first.
        // After an error in the source, code that does not fit together is no fault of the compiler's.
        if let Some(error) = self.b.take_error()
            && !(nanopass::is_internal(&error) && self.diagnostics.has_errors())
        {
            self.diagnostics.push(error);
        }
    }

    fn walk_file(&mut self, &File { unit, names, .. }: &File<'u>) {
        (self.unit, self.names, self.file) = (unit, names, Default::default());
        self.entities = entities::Entities::new(names);
        for item in &unit.items {
            if self.must_stop() {
                return;
            }
            self.b.span = item.span();
            self.dialect.item(self, item);
        }
        self.dialect.finish_file(self);
    }

    fn finish(&mut self, start: Span) {
        self.dialect.finish_stage(self, start);
        if self.goal != Goal::Part
            && let Ok(entry) = self.entry_function(start)
        {
            self.b.span = self.functions[entry].syntax.name.span;
            self.start_needs.calls.push((entry, self.b.span));
            // An error is reported by now, and does not hide those that the entry point reaches.
            let _ = self.dialect.entry(self, entry);
            self.report_needs();
        }
        self.write_presets();
        self.define_evaluations();
        self.fill_undefined_functions();
        self.spread_precisions();
    }

    /// Lets `fill` add to the module's entry.
    pub fn starting<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.b.define(self.start);
        let outcome = fill(self);
        self.b.close(&[]);
        outcome
    }

    /// A `#pragma` or an `#extension`.
    pub fn directive(&mut self, directive: &ast::Directive) {
        match directive {
            ast::Directive::Extension { name, behavior } => self.extension(*name, *behavior),
            ast::Directive::Pragma { name, tokens } => self.dialect.pragma(self, *name, tokens),
        }
    }

    /// Whether going on could report nothing true.
    pub fn must_stop(&self) -> bool {
        self.b.error().is_some() || self.diagnostics.is_full() || self.instances.is_exhausted
    }

    /// Whether to give glslc's bindings, locations and layout, and demand what it does.
    pub fn follows_glslc(&self) -> bool {
        matches!(self.options.conventions, crate::Conventions::Glslc { .. })
    }

    /// Whether to give DXC's bindings, locations and layout even where they clash or surprise.
    pub fn follows_dxc(&self) -> bool {
        self.options.conventions == crate::Conventions::Dxc
    }

    /// Whether what only reflection can tell would be lost. A part of a shader has no output to lose it from.
    pub fn lacks_reflection(&self) -> bool {
        !self.options.is_reflected && self.goal != Goal::Part
    }

    pub fn text(&self, symbol: Symbol) -> &'u str {
        &self.unit[symbol]
    }

    #[cold]
    pub fn error(&mut self, span: Span, message: String) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    /// Reports an error with a note on the declaration that it contradicts.
    #[cold]
    pub fn clash(&mut self, span: Span, other: Span, message: String) -> Reported {
        self.report(Diagnostic::error(span, message).note(other, "the other declaration is here"))
    }

    #[cold]
    pub fn report(&mut self, error: Diagnostic) -> Reported {
        if self.b.error().is_none() && !self.is_peeking() && !self.instances.is_trying {
            self.diagnostics.push(self.instances.explain(error));
        }
        Reported
    }

    /// Lets `fill` write a new block, which yields nothing.
    pub fn block<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        self.b.open(&[]);
        let outcome = fill(self);
        (self.b.close(&[]), outcome)
    }

    /// Lets `fill` add to a closed block, and give the value that it yields.
    pub fn yielding(
        &mut self,
        block: Block,
        fill: impl FnOnce(&mut Self) -> Checked<Value>,
    ) -> Checked<Block> {
        self.b.reopen(block);
        let value = fill(self);
        self.b.close(value.ok().as_slice());
        value.map(|_| block)
    }

    /// Checks every one of `items`, even after one fails.
    pub fn all<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let outcomes: Vec<_> = items.into_iter().map(|item| check(self, item)).collect();
        outcomes.into_iter().collect()
    }
}
