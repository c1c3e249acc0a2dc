//! The two forms of call as one, for passes that change what a function takes.

use nanoshade_ir::prelude::*;

needs!(pub Calls: Core { Call, CallWithOutputs });

/// A call as the form that can have outputs.
pub fn with_outputs(Call { function, arguments, references }: Call) -> CallWithOutputs {
    CallWithOutputs {
        function,
        arguments: arguments[..].into(),
        references,
        outputs: Box::default(),
    }
}

/// An instruction, if it is either form.
pub fn call_at(p: &dyn Program, inst: Inst) -> Option<CallWithOutputs> {
    p.op(inst).to::<Call>().cloned().map(with_outputs).or_else(|| p.op(inst).to().cloned())
}

/// Emits the simpler form where that will do.
pub fn emit_call<To: Calls>(b: &mut Builder<To>, call: CallWithOutputs) -> Values {
    match call {
        CallWithOutputs { function, arguments, references, outputs } if outputs.is_empty() => {
            b.emit(Call { function, arguments: arguments[..].into(), references })
        }
        call => b.emit(call),
    }
}
