//! Shorter ways to write the phases of a hull shader.

use crate::code::Subscript;
use crate::elements::Element;
use crate::emitter::MOV;
use crate::internal::*;
use crate::signature::Side;

/// The numbers that the factors of a quad's edges are declared with.
const QUAD_EDGES: [u32; 4] = [11, 12, 13, 14];

pub fn fork_phase() -> Instruction {
    Instruction::new("hs_fork_phase", 115, [])
}

/// If the patch's phase gives all edges of a quad one constant or uniform, takes that out of it. The result is a
/// phase with an instance for each edge.
pub fn instanced_edges(patch: &mut Vec<Instruction>) -> Option<Vec<Instruction>> {
    let is_edge = |of: &Instruction| {
        of.name == "dcl_output"
            && of.trailer.first().is_some_and(|value| QUAD_EDGES.contains(value))
    };
    let declarations = Vec::from_iter(patch.iter().filter(|of| is_edge(of)).cloned());
    let is_written = |of: &Instruction| {
        let is_named =
            |edge: &Instruction| of.operands.iter().any(|to| to.needs(&edge.operands[0]));
        !of.is_declaration() && declarations.iter().any(is_named)
    };
    let writes = Vec::from_iter(patch.iter().filter(|of| is_written(of)));
    let first = writes.first().filter(|_| [writes.len(), declarations.len()] == [4, 4])?;
    let (value, span) = (first.operands.get(1)?.clone(), first.span);
    let is_alike = |of: &&Instruction| {
        of.token == MOV && of.operands[0].selection == Selection::Mask(1) && of.operands[1] == value
    };
    (writes.iter().all(is_alike)
        && [File::IMMEDIATE, File::CONSTANTS].contains(&value.file)
        && value.indices.iter().all(|index| index.1.is_none())
        && patch.iter().all(|of| !["if", "loop", "dcl_indexrange"].contains(&of.name)))
    .then_some(())?;
    patch.retain(|of| !is_edge(of) && !is_written(of));
    let (edges, instance) = (declarations[0].operands[0].clone(), Operand::new(File::FORK, &[]));
    let temp = |selection| Operand::new(File::TEMP, &[0]).with(selection);
    let own = Subscript(edges.indices[0].0, Some(Box::new(temp(Selection::One(0)))));
    let head = [
        fork_phase(),
        Instruction::new("dcl_hs_fork_phase_instance_count", 153, []).followed_by(&[4]),
        Instruction::new("dcl_input", 95, [instance.clone()]),
    ];
    let code = [
        Instruction::new("dcl_temps", 104, []).followed_by(&[1]),
        Instruction::new("dcl_indexrange", 91, [edges.clone()]).followed_by(&[4]),
        Instruction::new("mov", MOV, [temp(Selection::Mask(1)), instance.with(Selection::One(0))]),
        Instruction::new("mov", MOV, [Operand { indices: vec![own], ..edges }, value]),
        Instruction::new("ret", 62, []),
    ];
    Some([&head[..], &declarations, &code.map(|of| Instruction { span, ..of })].concat())
}

impl Emitter<'_> {
    /// Whether a phase just copies each control point, as Direct3D does for a hull shader that has none.
    /// vkd3d 1.2 needs it even so if the patch reads the points.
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
                .all(|operand| ![File::INPUT_POINT, File::OUTPUT_POINT].contains(&operand.file))
    }
}
