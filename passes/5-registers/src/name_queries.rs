use crate::internal::*;

/// Turns a request to the driver into Direct3D's instruction for it, and refuses one that has none.
///
/// ```text
/// are_resident(status)    =>    check_access_fully_mapped status
/// ```
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct NameQueries;

impl<To: Core + Has<DeviceQuery>> Rule<DriverCall, To> for NameQueries {
    fn lower(&mut self, call: DriverCall, b: &mut Lowering<Self, To>) -> Values {
        let question = match call.op {
            DriverOp::AreResident => Question::AreMapped(call.operands[0]),
            DriverOp::TargetSamples => Question::TargetSamples,
            op => {
                let name = nanopass::Keyword::keyword(&op);
                return b.refuse(format!("`{name}` is not supported on Direct3D"));
            }
        };
        Values::from_slice(&[b.emit(DeviceQuery { question })])
    }
}
