//! `in` and `out` blocks. The IR has a variable for each member, and tools expect one struct.

use crate::internal::*;
use nanopass::{Name, Program};

/// What the members of one block have in common: its names, its direction and its vertices.
type Identity<'a> = ([&'a Name; 2], Direction, Option<&'a Length>);

/// The block that a variable is in, and its location.
fn membership<'a>(p: &'a dyn Program, varying: &'a Varying) -> Option<(Identity<'a>, u32)> {
    let Link::Location(location) = varying.port.link else { return None };
    let names = varying.port.decorations.iter().find_map(|said| match said {
        Decoration::Member(block, instance) => Some([block, instance]),
        _ => None,
    })?;
    let vertices = p.array(varying.ty).filter(|_| varying.per_vertex).map(|(_, length)| length);
    Some(((names, varying.direction, vertices), location))
}

impl Emitter<'_> {
    /// If `first` is in a block, declares all of that.
    pub(crate) fn block_member(&mut self, own: Var, first: &Varying) -> Result<Option<Root>> {
        let p = self.program;
        let Some((identity @ ([name, instance], direction, vertices), start)) =
            membership(p, first)
        else {
            return Ok(None);
        };
        let members = p.globals().iter().filter_map(|&var| {
            let varying = p.variable_as::<Varying>(var)?;
            let (_, location) = membership(p, varying).filter(|(of, _)| *of == identity)?;
            Some((var, varying, location))
        });
        let members: Vec<_> = members.collect();
        let types = members.iter().map(|(_, varying, _)| self.ty(varying.one_vertex(p)));
        let (types, block) = (types.collect::<Result<Ids>>()?, self.out.id());
        self.out.globals.push(Code::TypeStruct, &[block], &types);
        self.out.name(block, name);
        self.out.decorate(block, Mark::Block, &[]);
        let ty = vertices.map_or(Ok(block), |length| self.array(block, length, None))?;
        let root = self.stage_variable(own, direction, ty, first.per_vertex, instance);

        // A location is either on the variable or on each member.
        let end = members.iter().try_fold(start, |next, &(_, varying, location)| {
            let has_component = varying
                .port
                .decorations
                .iter()
                .any(|said| matches!(said, Decoration::Component(_)));
            (location == next && !has_component).then(|| next + varying.locations(p))
        });
        if end.is_some() {
            self.out.decorate(root.id, Mark::Location, &[start]);
        }
        for (said, mark) in
            [(Decoration::Patch, Mark::Patch), (Decoration::PerPrimitive, Mark::PerPrimitiveEXT)]
        {
            if members.iter().all(|(_, of, _)| of.port.decorations.contains(&said)) {
                self.out.decorate(root.id, mark, &[]);
            }
        }
        for (index, (var, varying, location)) in (0..).zip(members) {
            self.out.name_member(block, index, p.name(var));
            self.require_storage(root.class, varying.ty);
            let own = end.is_none().then_some((Mark::Location, Some(location)));
            for (mark, operand) in own.into_iter().chain(self.port_marks(varying)) {
                self.out.decorate_member(block, index, mark, operand.as_slice());
            }
            let member = Some(BlockMember { index, depth: first.per_vertex.into() });
            self.roots[var.index()] = Some(Root { var: Some(var), member, ..root });
        }
        Ok(self.roots[own.index()])
    }
}

/// Where a variable is in its block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BlockMember {
    pub index: u32,
    /// How many indices lead to the block: one for the vertex, or none.
    pub depth: usize,
}
