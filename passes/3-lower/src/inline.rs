use nanopass::{CallGraph, limits};
use nanoshade_ir::prelude::*;

/// Replaces every call with its callee's body, so that only the entry function is left.
///
/// ```text
/// float twice(float x) { return x + x; }   y = twice(a);    =>    y = a + a;
/// ```
///
/// Some targets have no calls, and none can pass every kind of resource. With one function, a
/// private global is just a local, and SSA can promote it.
#[derive(Default)]
pub struct Inline {
    /// Parts of arrays of resources, which are only places so that they can be arguments.
    subarrays: Deferred<(Place, Value)>,
}

needs!(pub Target: Core { Local, ElementOf, Atomic });
runs_after!(Inline: Return, CallWithOutputs, ViewOf);

impl<To: Target> Pass<To> for Inline {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        source.ask(check_inlinable)
    }
}

/// Refuses recursion, and programs that would grow too large, before any work is done.
pub(crate) fn check_inlinable(source: &dyn Program) -> nanopass::Result<()> {
    let graph = CallGraph::new(source);
    let order = graph.callees_first().map_err(|(call, callee)| {
        let message = format!(
            "`{}` is called recursively, which a shader cannot do",
            source.function(callee).name
        );
        Diagnostic::error(source.span(call), message)
    })?;
    let mut sizes = vec![0; order.len()];
    for func in order {
        let mut size = source.function(func).locals.len();
        source.walk(source.function(func).body, &mut |_| size += 1);
        for (call, callee) in graph.calls(func) {
            size += sizes[callee.index()];
            if size > limits::MODULE_SIZE {
                let message = format!(
                    "inlining makes the program too large: the limit is {} instructions",
                    limits::MODULE_SIZE
                );
                return Err(Diagnostic::error(source.span(call), message));
            }
        }
        sizes[func.index()] = size;
    }
    Ok(())
}

impl<To: Target> Rule<Call, To> for Inline {
    fn lower(
        &mut self,
        Call { function, arguments, references }: Call,
        b: &mut Lowering<Self, To>,
    ) -> Values {
        b.inline(self, function, &arguments, &references)
    }
}

impl<To: Target> Rule<Private, To> for Inline {
    fn lower(&mut self, Private { ty }: Private, b: &mut Lowering<Self, To>) -> Var {
        b.emit(Local { ty })
    }
}

impl<To: Target> Rule<Subarray, To> for Inline {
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

impl<To: Target> Rule<ElementOf, To> for Inline {
    fn lower(&mut self, ElementOf { base, index }: ElementOf, b: &mut Lowering<Self, To>) -> Place {
        let (base, index) = self.in_whole_array(b, *base, index);
        b.expect_element(base, index)
    }
}

/// Only now is it known what memory a parameter stands for.
impl<To: Target> Rule<Atomic, To> for Inline {
    fn lower(&mut self, atomic: Atomic, b: &mut Lowering<Self, To>) -> Value {
        if !b.is_shared(atomic.place) {
            b.fail("an atomic needs memory in a buffer or a shared variable, and a caller passes other memory");
        }
        b.emit(atomic)
    }
}

impl Inline {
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
