//! The control-point phase that a hull shader can leave out.

use crate::code::Subscript;
use crate::elements::Element;
use crate::emitter::MOV;
use crate::internal::*;
use crate::signature::Side;

impl Emitter<'_> {
    /// Whether a phase just copies each control point, as Direct3D does for a hull shader that has none.
    pub(crate) fn only_passes_on(&self, points: &[Instruction], patch: &[Instruction]) -> bool {
        let [inputs, outputs] = [Side::Input, Side::Output].map(|side| {
            let layout =
                |of: &Element| (of.semantic.clone(), of.register, of.mask(), of.used == of.mask());
            self.interface.elements(side).iter().map(layout).collect::<Vec<_>>()
        });
        let mut code = points
            .iter()
            .filter(|instruction| !instruction.is_declaration() && instruction.name != "ret");
        let is_index = |first: &Instruction| {
            first.token == MOV && first.operands[1].file.0 == "vOutputControlPointID"
        };
        let Some(&Selection::Mask(index)) =
            code.next().filter(|first| is_index(first)).map(|first| &first.operands[0].selection)
        else {
            return false;
        };
        let own = Operand::new(File::TEMP, &[0]).with(Selection::One(index.trailing_zeros() as u8));
        let is_copy = |copy: &Instruction| {
            let [to, from] = &copy.operands[..] else { return false };
            let Selection::Mask(mask) = to.selection else { return false };
            let indices = [Subscript(0, Some(Box::new(own.clone())))]
                .into_iter()
                .chain(to.indices.clone())
                .collect();
            let source =
                Operand { indices, ..Operand::new(File::INPUT, &[]) }.with(from.selection.clone());
            let is_in_place = |at: u8| {
                mask >> at & 1 == 0
                    || from.selection == Selection::One(at)
                    || matches!(from.selection, Selection::Swizzle(lanes) if lanes[usize::from(at)] == at)
            };
            copy.token == MOV
                && to.file == File::OUTPUT
                && *from == source
                && (0..4).all(is_in_place)
        };
        self.header.patches.is_some_and(|patches| patches.inputs == patches.outputs)
            && inputs == outputs
            && outputs.iter().all(|output| output.3)
            && code.all(is_copy)
            && patch
                .iter()
                .flat_map(|instruction| &instruction.operands)
                .all(|operand| operand.file != File::OUTPUT_POINT)
    }
}
