use nanoshade_ir::prelude::*;

/// Makes the copies behind `out` and `inout` arguments explicit.
///
/// ```text
/// f(v.zx);    =>    int2 out;  f(&out);  v.zx = float2(out);
/// ```
///
/// The callee writes to fresh variables, so arguments that alias each other or a global behave as
/// the languages say, and inlining can substitute references freely.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandOutputArguments;

needs!(pub Target: Core { Local, Forget, Call, Coerce, Encode });

impl<To: Target> Rule<CallWithOutputs, To> for ExpandOutputArguments {
    fn lower(&mut self, mut call: CallWithOutputs, b: &mut Lowering<Self, To>) -> Values {
        call.function = b.lower_function(call.function);
        let outputs = call.typed_outputs(b.program()).into_iter();
        let pass = |(output, ty): (OutputArgument, TypeId)| match output.initial {
            _ if output.in_place => (output, output.place),
            Some(value) => (output, b.local_with("inout", value).into()),
            None => (output, b.local("out", ty).into()),
        };
        let outputs: Vec<_> = outputs.map(pass).collect();
        let references =
            call.references.into_iter().chain(outputs.iter().map(|&(_, passed)| passed)).collect();
        let results = b.emit(Call {
            function: call.function,
            arguments: call.arguments[..].into(),
            references,
        });
        for (OutputArgument { place, ty, .. }, fresh) in
            outputs.into_iter().filter(|(output, _)| !output.in_place)
        {
            let value = b.load(fresh);
            let value = b.coerce(ty, value);
            b.write(place, value);
        }
        results
    }
}
