//! What shader models 4 and 5 can ask of the device.

use crate::internal::*;
use nanoshade_ir::{DriverCall, DriverOp};

/// The [`DriverOp`]s that Direct3D has an instruction for.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    /// Whether a status says that all texels were mapped.
    AreMapped(Value),
    /// How many samples a pixel of the render target has.
    TargetSamples,
}

/// The device's answer to a question.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct DeviceQuery {
    /// What is asked.
    pub question: Question,
}

impl DeviceQuery {
    fn call(&self) -> DriverCall {
        let (op, operand) = match self.question {
            Question::AreMapped(status) => (DriverOp::AreResident, Some(status)),
            Question::TargetSamples => (DriverOp::TargetSamples, None),
        };
        DriverCall { op, operands: operand.into_iter().collect(), payload: None }
    }
}

impl Operation for DeviceQuery {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.call().typing(p)
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        self.call().eval(m)
    }
}
