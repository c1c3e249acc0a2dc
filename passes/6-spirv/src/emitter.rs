//! The walk over a module, and what each value stands for along the way.

use crate::Options;
use crate::buffers::{BufferBlock, Contents};
use crate::constants::Constants;
use crate::control::Flow;
use crate::debug::Lines;
use crate::survey::Survey;

use crate::internal::*;
use crate::places::{Chain, Pointers};
use crate::writer::Writer;
use indexmap::IndexSet;
use nanopass::{Accept, Diagnostic, Ir, Module, Program};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::rc::Rc;

/// Hands the forms of one IR to their rules. Nothing else in the back end is generic.
pub trait Forms {
    fn instruction(&self, inst: Inst, emitter: &mut Emitter<'_>) -> Result<()>;
    fn declare_type(&self, ty: TypeId, emitter: &mut Emitter<'_>) -> Result<Id>;
    fn declare_variable(&self, var: Var, emitter: &mut Emitter<'_>) -> Result<Root>;
}

impl<I: Ir> Forms for Module<I>
where
    I: for<'a> Accept<dyn nanopass::Operation, Emitter<'a>, Result<()>>,
    I: for<'a> Accept<dyn nanopass::TypeForm, Emitter<'a>, Result<Id>>,
    I: for<'a> Accept<dyn nanopass::Declaration, Emitter<'a>, Result<Root>>,
{
    fn instruction(&self, inst: Inst, emitter: &mut Emitter<'_>) -> Result<()> {
        self.visit_op(inst, emitter)
    }
    fn declare_type(&self, ty: TypeId, emitter: &mut Emitter<'_>) -> Result<Id> {
        self.visit_type(ty, emitter)
    }
    fn declare_variable(&self, var: Var, emitter: &mut Emitter<'_>) -> Result<Root> {
        self.visit_variable(var, emitter)
    }
}

/// What a value or a place stands for. All but an `Id` become code only where they are used.
#[derive(Clone, Default)]
pub(crate) enum Known {
    #[default]
    Missing,
    Id(Id),
    /// A scalar in every lane, with the block where that vector was last made, and its id there.
    Splat(Id, Option<(Id, Id)>),
    /// The same numbers as this constant of 32 bits.
    Narrowed(Id),
    Place(Rc<Chain>),
}

/// What a rule gives for an instruction's results.
pub(crate) trait Results {
    fn each(self) -> impl Iterator<Item = Known>;
}

macro_rules! results {
    ($($ty:ty: |$this:pat_param| $known:expr,)*) => {$(
        impl Results for $ty {
            fn each(self) -> impl Iterator<Item = Known> {
                let $this = self;
                $known.into_iter()
            }
        }
    )*};
}

results! {
    (): |()| [],
    Id: |id| [Known::Id(id)],
    Chain: |chain| [Known::Place(Rc::new(chain))],

    Known: |known| [known],
    Vec<Id>: |ids| ids.into_iter().map(Known::Id),
}

/// Writes SPIR-V. It implements [`Visit`](nanopass::Visit) for each form that it can emit.
pub struct Emitter<'a> {
    pub(crate) program: &'a dyn Program,
    pub(crate) forms: &'a dyn Forms,
    pub(crate) header: &'a Header,
    pub(crate) options: &'a Options,
    pub(crate) out: Writer,
    pub(crate) flow: Flow,
    /// Where errors point.
    pub(crate) span: Span,
    /// The instruction that is being emitted.
    pub(crate) inst: Option<Inst>,
    /// The variable that is being declared.
    pub(crate) var: Option<Var>,
    pub(crate) known: Vec<Known>,
    pub(crate) types: Vec<Option<Id>>,
    pub(crate) roots: Vec<Option<Root>>,
    /// The id of each scalar and vector type, by scalar and lanes.
    pub(crate) numerics: [[Option<Id>; 4]; Scalar::ALL.len()],
    pub(crate) constants: Constants,
    pub(crate) pointers: Pointers,
    pub(crate) lines: Lines<'a>,
    /// The values that come from a `NonUniform`.
    pub(crate) non_uniform: FxHashSet<nanopass::Def>,

    /// The variables that the entry point lists.
    pub(crate) interface: IndexSet<Id, FxBuildHasher>,
    /// The modes that come with the use of an output. Declaring the depth does not replace it.
    pub(crate) implied_modes: Vec<spirv::ExecutionMode>,
    pub(crate) survey: Survey,
    /// The version, or the lowest that it may turn out to be.
    version: Version,
    /// The code that came with each sparse texel.
    pub(crate) residencies: FxHashMap<Value, Id>,
    /// Each buffer as a row of each scalar that it is also reached as.
    pub(crate) views: FxHashMap<(Var, Scalar), Root>,
    /// The struct that each type is declared as behind an address.
    pub(crate) pointees: FxHashMap<(Contents, Box<[Qualifier]>), BufferBlock>,
    pub(crate) has_streams: bool,
    /// Each function that is called, in the order that they are written.
    pub(crate) functions: indexmap::IndexMap<nanopass::Func, Id, FxBuildHasher>,
    pub(crate) sequels: FxHashMap<Inst, crate::discard::Sequel>,
}

impl<'a> Emitter<'a> {
    pub(crate) fn new(
        program: &'a dyn Program,
        forms: &'a dyn Forms,
        header: &'a Header,
        options: &'a Options,
        out: Writer,
        earlier: Option<Version>,
    ) -> Self {
        let mut survey = Survey::of(program, header);
        // A module has one memory model, for all its entry points.
        survey.vulkan_model |= out.has(Capability::VulkanMemoryModel);
        let floor = survey.floor(program).0.max(earlier.unwrap_or(Version::FIRST));
        Self {
            survey,
            version: options.version.unwrap_or(floor),
            residencies: FxHashMap::default(),
            views: FxHashMap::default(),
            pointees: FxHashMap::default(),
            program,
            forms,
            header,
            options,
            out,
            flow: Flow::default(),
            span: Span::NONE,
            inst: None,
            var: None,
            known: vec![Known::Missing; program.def_count()],
            types: vec![None; program.type_count()],
            roots: vec![None; program.var_count()],
            numerics: Default::default(),
            constants: Constants::default(),
            pointers: Pointers::default(),
            lines: Lines::default(),
            non_uniform: nanoshade_analyze::marked_non_uniform(program),

            interface: IndexSet::default(),
            implied_modes: Vec::new(),
            functions: Default::default(),
            has_streams: crate::stage::has_streams(program),
            sequels: crate::discard::sequels(program),
        }
    }

    /// Adds the program as an entry point. Gives the module so far, and the version that it needs.
    pub(crate) fn module(mut self) -> Result<(Writer, Version)> {
        let main = self.program.function(self.program.entry());
        crate::validity::check(self.program, self.header)?;
        self.span = main.span;
        self.at_least(self.survey.floor(self.program))?;
        self.out.require(Capability::Shader);
        if self.survey.vulkan_model {
            self.out.require(Capability::VulkanMemoryModel);
        }
        self.embed_sources();
        self.declare_globals()?;
        for constant in self.header.constants.iter().filter(|_| !self.options.strip_unused) {
            self.spec(constant)?;
        }
        let function = self.all_functions()?;
        self.ending_functions();
        self.span = main.span;
        self.entry_point(function)?;
        self.require_narrow_types();
        self.check_limits()?;
        if self.out.has_subgroups() {
            self.at_least((Version::SUBGROUPS, "subgroup operations need"))?;
        }
        Ok((self.out, self.version))
    }

    /// Raises the version, unless one was asked for. Up to 1.3 that changes nothing of what is already written.
    pub(crate) fn at_least(&mut self, (needed, what): (Version, &str)) -> Result<()> {
        match self.options.version {
            Some(asked) if asked < needed => {
                Err(self.error(format!("{what} SPIR-V {needed}, and the target is SPIR-V {asked}")))
            }
            _ => {
                self.version = self.version.max(needed);
                Ok(())
            }
        }
    }

    /// Whether the output is `version` or later.
    pub(crate) fn is_at_least(&self, version: Version) -> bool {
        self.version >= version
    }

    /// Emits as much of a block as control can reach.
    pub(crate) fn block(&mut self, block: Block, arguments: Vec<Id>) -> Result<()> {
        let data = self.program.block(block);
        for (param, id) in data.params.iter().zip(arguments) {
            self.known[param.index()] = Known::Id(id);
        }
        let outer = self.pointers.count();
        self.instructions(&data.insts)?;
        self.pointers.truncate(outer);
        Ok(())
    }

    pub(crate) fn instructions(&mut self, insts: &[Inst]) -> Result<()> {
        let outer = (self.inst, self.span);
        for &inst in insts {
            if self.flow.block.is_none() {
                break;
            }
            (self.inst, self.span) = (Some(inst), self.program.span(inst));
            self.mark_line();
            self.forms.instruction(inst, self)?;

            self.check_limits()?;
        }
        (self.inst, self.span) = outer;
        Ok(())
    }

    /// Runs a rule, and notes what the instruction's results stand for.
    pub(crate) fn define<F, R: Results>(
        &mut self,
        form: &F,
        rule: impl FnOnce(&mut Self, &F) -> Result<R>,
    ) -> Result<()> {
        let before = self.out.last_value;
        let results = rule(self, form)?;
        let is_relaxed =
            |inst| self.program.is_relaxed(inst) && self.program.blocks_of(inst).is_empty();
        if self.out.last_value != before && self.inst.is_some_and(is_relaxed) {
            self.out.decorate(self.out.last_value, Mark::RelaxedPrecision, &[]);
        }
        let defs = self.inst.into_iter().flat_map(|inst| self.program.results(inst));
        for (def, known) in defs.zip(results.each()) {
            self.known[def.index()] = known;
        }
        Ok(())
    }

    pub(crate) fn check_limits(&self) -> Result<()> {
        self.out.passed_limit().map_or(Ok(()), |limit| Err(self.too_large(&limit)))
    }

    pub(crate) fn too_large(&self, limit: &str) -> Diagnostic {
        self.error(format!("this is too large for SPIR-V: the limit is {limit}"))
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.span, message)
    }

    /// The error for a module that [`nanopass::check`] would refuse.
    pub(crate) fn ill_formed(&self, what: &str) -> Diagnostic {
        self.error(format!("ill-formed {}: {what}", self.program.ir_name()))
    }

    /// The id of a value, for use in the current block.
    pub(crate) fn id(&mut self, value: Value) -> Result<Id> {
        match self.known.get(value.index()) {
            Some(&Known::Id(id)) => Ok(id),
            Some(&Known::Splat(_, Some((block, id)))) if Some(block) == self.flow.block => Ok(id),
            Some(&Known::Splat(scalar, _)) => {
                let ty = self.ty(self.program.type_of(value))?;
                let id = self.composite(ty, &[scalar; 4][..self.program.lanes(value).into()]);
                self.known[value.index()] = Known::Splat(scalar, self.flow.block.zip(Some(id)));
                Ok(id)
            }

            Some(&Known::Narrowed(wide)) => {
                let Numeric { scalar, lanes } = self.numeric_of(value)?;
                Ok(self.convert(wide, scalar.widened().times(lanes), scalar))
            }
            _ => Err(self.ill_formed("a value is used where it is not defined")),
        }
    }

    pub(crate) fn ids(&mut self, values: &[Value]) -> Result<Ids> {
        values.iter().map(|&value| self.id(value)).collect()
    }

    pub(crate) fn numeric_of(&self, value: Value) -> Result<Numeric> {
        self.program.numeric_of(value).ok_or_else(|| self.ill_formed("expected numbers"))
    }

    /// The type of the current instruction's result.
    pub(crate) fn result(&self) -> Result<TypeId> {
        let def = self.inst.and_then(|inst| self.program.result(inst, 0));
        def.map(|def| self.program.type_of(def.value()))
            .ok_or_else(|| self.ill_formed("expected a result"))
    }

    /// An instruction that makes the current result from `values`, and then `literals`.
    pub(crate) fn apply(&mut self, op: Code, values: &[Value], literals: &[u32]) -> Result<Id> {
        let (ty, mut operands) = (self.ty(self.result()?)?, self.ids(values)?);
        operands.extend_from_slice(literals);
        Ok(self.out.value(op, ty, &operands))
    }

    /// A GLSL.std.450 instruction that makes the current result from `values`.
    pub(crate) fn apply_extended(&mut self, op: Glsl, values: &[Value]) -> Result<Id> {
        let (ty, operands) = (self.ty(self.result()?)?, self.ids(values)?);
        Ok(self.out.extended(op, ty, &operands))
    }
}
