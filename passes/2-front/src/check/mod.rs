//! The checker that both languages share. It walks the tree once, and writes IR as it goes.

mod access;
mod atomics;
mod bindings;
mod bodies;
mod built_ins;
mod calls;
mod coherence;
mod constants;
mod construct;
mod convert;
mod declare;
mod expression;
mod functions;
mod growing;
mod hindsight;
mod hints;
mod interface;
mod ir_types;
mod layout;
mod numbering;
mod operators;
mod outputs;
mod program;
mod qualifiers;
mod reach;
mod reflected;
mod scope;
mod site;
mod specials;
mod stage;
mod statement;
mod term;
mod types;
mod variables;

pub use built_ins::*;
pub use calls::Pending;
pub use constants::folding_math;
pub use functions::{Function, Parameter, Passing};
pub use growing::Owner;
pub use hindsight::Hindsight;
pub use interface::Part;
pub use layout::Rules;
pub use numbering::Wish;
pub use program::{File, Goal, program};
pub use qualifiers::{Entry, Qualifiers, Tag};
pub use reflected::lost_initializer;
pub use scope::Entity;
pub use site::Site;
pub use term::{Held, Rights, Storage, Term};
pub use types::*;

use crate::internal::*;
use crate::{Language, Options, glsl};
use nanoshade_diagnostics::Diagnostics;

/// Says that an error has been reported, so that nothing which depends on it reports another.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

/// The outcome of checking something.
pub type Checked<T = ()> = Result<T, Reported>;

/// The state of one walk over the files of a stage.
pub struct Checker<'u> {
    /// The file that is being checked.
    pub unit: &'u ast::Unit,
    pub options: &'u Options,
    pub goal: Goal,
    pub stage: Stage,
    pub b: Writer,
    pub diagnostics: Diagnostics,
    pub types: Types,
    pub known: Hindsight,
    pub functions: Vec<Function<'u>>,
    pub glsl: glsl::State,
    pub file: glsl::FileState,
    pub link: glsl::Link,
    pub hlsl: crate::hlsl::State,
    /// The module's entry. It runs the initialisers of globals, then the shader's own entry.
    start: Func,
    scopes: scope::Scopes,
    /// The overloads that a name in scope stands for.
    pub overloads: Vec<Vec<usize>>,
    /// The overloads of each name, in all files so far.
    all_overloads: FxHashMap<Symbol, Vec<usize>>,
    /// How many functions are declared and not yet defined.
    pub prototypes: u32,
    pub body: functions::Body,
    /// What the initialisers of globals need.
    start_needs: reach::Needs,
    constants: constants::Constants,
    coherence: coherence::Coherence,
    requests: numbering::Requests,
    locations: interface::Locations,
    lowered: FxHashMap<Type, TypeId>,
    laid_out: FxHashMap<(Type, Rules, bool), layout::Laid>,
}

impl<'u> Checker<'u> {
    fn new(
        File { unit, stage, start }: File<'u>,
        options: &'u Options,
        goal: Goal,
        carried: program::Carried,
    ) -> Self {
        let program::Carried { diagnostics, types, known, mut requests, link } = carried;
        let mut b = Writer::with_room(
            Header {
                stage,
                demotes: stage == Stage::Fragment && unit.language == Language::Hlsl,
                hlsl: unit.language == Language::Hlsl,
                ..Header::default()
            },
            unit.expression_count() * 5 / 4,
        );
        b.span = start;
        let start = b.declare_function(&*options.entry, &[], &[], &[]);
        requests.constant_ids.clear();
        Self {
            unit,
            options,
            goal,
            stage,
            b,
            diagnostics,
            types,
            known,
            start,
            requests,
            link,
            functions: Vec::new(),
            glsl: Default::default(),
            file: Default::default(),
            hlsl: crate::hlsl::State::new(unit),
            scopes: scope::Scopes::new(unit.symbols.count()),
            overloads: Vec::new(),
            all_overloads: Default::default(),
            prototypes: 0,
            body: Default::default(),
            start_needs: Default::default(),
            constants: Default::default(),
            coherence: Default::default(),
            locations: Default::default(),
            lowered: Default::default(),
            laid_out: Default::default(),
        }
    }

    fn walk(&mut self, files: &[File<'u>]) {
        for file in files {
            self.walk_file(file.unit);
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

    fn walk_file(&mut self, unit: &'u ast::Unit) {
        (self.unit, self.file) = (unit, Default::default());
        self.scopes.clear();
        for item in &unit.items {
            if self.must_stop() {
                return;
            }
            self.b.span = item.span();
            match item {
                _ if self.is_hlsl() => self.hlsl_item(item, None),
                ast::Item::Function(function) => self.function(function),
                _ => self.starting(|this| this.global(item)),
            }
            self.file.has_declarations |= !matches!(item, ast::Item::Directive(_));
        }
        if !self.is_hlsl() {
            self.finish_file();
        }
    }

    fn finish(&mut self, start: Span) {
        if self.is_hlsl() {
            self.finish_loose_uniforms()
        } else {
            self.finish_stage(start)
        }

        if self.goal != Goal::Part
            && let Ok(entry) = self.entry_function(start)
        {
            self.b.span = self.functions[entry].syntax.name.span;
            self.start_needs.calls.push((entry, self.b.span));
            let _ = if self.is_hlsl() { self.hlsl_entry(entry) } else { self.glsl_entry(entry) };
            self.report_needs();
        }
        // The parameters of an HLSL entry point may be resources too.
        if self.link.next.is_none() {
            self.finish_bindings();
        }
        self.spread_coherence();
        self.write_presets();
        self.define_evaluations();
        self.fill_undefined_functions();
    }

    /// Lets `fill` add to the module's entry.
    pub fn starting<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.b.define(self.start);
        let outcome = fill(self);
        self.b.close(&[]);
        outcome
    }

    fn global(&mut self, item: &'u ast::Item) {
        match item {
            ast::Item::Directive(directive) => self.directive(directive),
            ast::Item::Broken(_, names) => self.bind_broken(names.iter().copied()),

            _ => self.glsl_global(item),
        }
    }

    /// A `#pragma` or an `#extension`.
    pub fn directive(&mut self, directive: &ast::Directive) {
        match directive {
            ast::Directive::Extension { name, behavior } => self.extension(*name, *behavior),
            ast::Directive::Pragma { name, tokens } if self.is_hlsl() => {
                self.hlsl_pragma(*name, tokens)
            }
            ast::Directive::Pragma { name, tokens } => self.glsl_pragma(*name, tokens),
        }
    }

    /// Whether going on could report nothing true.
    pub fn must_stop(&self) -> bool {
        self.b.error().is_some() || self.diagnostics.is_full()
    }

    pub fn is_hlsl(&self) -> bool {
        self.unit.language == Language::Hlsl
    }

    /// Whether to give glslc's bindings, locations and layout, and demand what it does.
    pub fn follows_glslc(&self) -> bool {
        self.options.conventions != crate::Conventions::Native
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
        if self.b.error().is_none() {
            self.diagnostics.push(error);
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
