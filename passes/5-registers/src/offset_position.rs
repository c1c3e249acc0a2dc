use crate::internal::*;
use crate::lanes::gather;
use nanopass::{Edit, Editor, Step};

/// Moves the position of a `level_9` vertex shader by the half pixel between Direct3D 9 and 10.
///
/// ```text
/// oPos = p    =>    oPos.xy = p.w * offset + p.xy;  oPos.zw = p.zw
/// ```
///
/// Direct3D 9 has the centres of pixels at whole numbers, and Direct3D 10 halfway between. The
/// runtime puts the difference in a constant register, since that depends on the viewport.
pub fn offset_position() -> Step<Sm3Ssa, Sm3Ssa> {
    Step::new("offset_position", |module| Editor::run(module, &mut Offsetter))
}

struct Offsetter;

fn is_position(p: &dyn Program, write: &Write) -> bool {
    let varying = p.root(write.place).and_then(|var| p.variable_as::<Varying>(var));
    varying.is_some_and(|of| of.port.link == Link::BuiltIn(BuiltIn::Position))
        && write.lanes == all_lanes(4)
}

impl Edit<Sm3Ssa> for Offsetter {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm3Ssa>) {
        let Some(&Write { place, value, .. }) =
            e.op(inst).to().filter(|write| is_position(e.program(), write))
        else {
            return e.keep(self, inst);
        };
        let [w, xy] = [[3, 3], [0, 1]].map(|lanes| Modified::from(gather(e, value, &lanes)));
        let (ty, operands) = (e.emit(scalar::F32.times(2)), List::from_slice(&[w, xy]));
        let moved = e.emit(VertexAlu { op: VertexOp::Offset, ty, operands, saturate: false });
        let zw = gather(e, value, &[2, 3]);
        for (lanes, value) in [([0, 1], moved), ([2, 3], zw)] {
            e.emit(Write { place, lanes: List::from_slice(&lanes), value });
        }
    }
}
