mod plan;

use nanoshade_ir::prelude::*;
use plan::Plan;
pub(crate) use plan::check_inlinable;

/// Replaces every call with its callee's body, so that only the entry function is left.
///
/// ```text
/// float twice(float x) { return x + x; }   y = twice(a);    =>    y = a + a;
/// ```
///
/// Some targets have no calls, and none can pass every kind of resource. With one function, a
/// private global is just a local, and SSA can promote it.
pub type Inline = Inliner<Everything>;

/// Inlines the calls that SPIR-V cannot make, and those that cost little. The rest stay, and so do the
/// private globals that they use.
pub type InlineSome = Inliner<Plan>;

/// What the two passes share. `Choice` says which functions stay.
#[derive(Default)]
pub struct Inliner<Choice> {
    choice: Choice,
    /// Parts of arrays of resources, which are only places so that they can be arguments.
    subarrays: Deferred<(Place, Value)>,
}

/// No function stays.
#[derive(Default)]
pub struct Everything;

needs!(pub Target: Core { Local, ElementOf, Atomic });
runs_after!(Inline: Return, CallWithOutputs, ViewOf);
runs_after!(InlineSome: Return, CallWithOutputs, ViewOf);
impl nanopass::Removes<UnpassableCall> for InlineSome {}

impl<To: Target> Pass<To> for Inline {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        source.ask(check_inlinable)
    }
}

impl InlineSome {
    /// The pass that lets each function's copies add up to `allowance` instructions to the program.
    pub fn within(allowance: usize) -> Self {
        Self { choice: Plan { allowance, ..Plan::default() }, ..Self::default() }
    }

    /// Whether a program has a second function or a private global.
    pub fn is_wanted(p: &dyn Program) -> bool {
        p.functions().nth(1).is_some()
            || p.globals().iter().any(|&var| p.variable_as::<Private>(var).is_some())
    }
}

impl<To: Target> Pass<To> for InlineSome {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        let allowance = self.choice.allowance;
        self.choice = source.ask(|p| Plan::of(p, allowance))?;
        Ok(())
    }
}

impl<To: Target> Rule<Call, To> for Inline {
    fn lower(&mut self, call: Call, b: &mut Lowering<Self, To>) -> Values {
        b.inline(self, call.function, &call.arguments, &call.references)
    }
}

impl<To: Target + Has<Call>> Rule<Call, To> for InlineSome {
    fn lower(&mut self, call: Call, b: &mut Lowering<Self, To>) -> Values {
        match self.choice.is_kept[b.source_function(call.function).index()] {
            true => b.keep(self, call),
            false => b.inline(self, call.function, &call.arguments, &call.references),
        }
    }
}

impl<To: Target> Rule<Private, To> for Inline {
    fn lower(&mut self, Private { ty }: Private, b: &mut Lowering<Self, To>) -> Var {
        b.emit(Local { ty })
    }
}

impl<To: Target + Has<Private>> Rule<Private, To> for InlineSome {
    fn lower(&mut self, Private { ty }: Private, b: &mut Lowering<Self, To>) -> Var {
        let is_global = b.source_var().is_some_and(|var| self.choice.is_global[var.index()]);
        if is_global { b.emit(Private { ty }) } else { b.emit(Local { ty }) }
    }
}

impl<To: Target, Choice> Rule<Subarray, To> for Inliner<Choice>
where
    Self: Pass<To>,
{
    fn lower(
        &mut self,
        Subarray { base, start, .. }: Subarray,
        b: &mut Lowering<Self, To>,
    ) -> Place {
        let (base, start) = self.in_whole_array(b, base, start);
        let start = b.convert(Scalar::U32, start);
        self.subarrays.defer((base, start))
    }
}

impl<To: Target, Choice> Rule<ElementOf, To> for Inliner<Choice>
where
    Self: Pass<To>,
{
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let (base, index) = self.in_whole_array(b, *base, index);
        b.expect_element(base, index)
    }
}

/// Only now is it known what memory a parameter stands for.
impl<To: Target, Choice> Rule<Atomic, To> for Inliner<Choice>
where
    Self: Pass<To>,
{
    fn lower(&mut self, atomic: Atomic, b: &mut Lowering<Self, To>) -> Value {
        if !b.is_shared(atomic.place) {
            b.fail("an atomic needs memory in a buffer or a shared variable, and a caller passes other memory");
        }
        b.emit(atomic)
    }
}

impl<Choice> Inliner<Choice> {
    fn in_whole_array<To: Target>(
        &self,
        b: &mut Builder<To>,
        base: Place,
        index: Value,
    ) -> (Place, Value) {
        self.subarrays
            .get(base)
            .map_or((base, index), |&(whole, start)| (whole, b.offset_by(start, index)))
    }
}
