//! Inputs and outputs. Each member of a block is a variable of its own.

use crate::index::Target;
use crate::internal::*;

/// A block's members. One that is built in is only declared once it is used, since compilers list them all.
pub struct Block {
    pub members: Vec<Result<Var, Undeclared>>,
    pub per_vertex: bool,
}

/// All that declaring one input or output needs.
#[derive(Clone)]
pub struct Undeclared {
    name: Name,
    direction: Direction,
    ty: Id,
    vertices: Option<Length>,
    marks: Vec<(Mark, u32)>,
    member: Option<Decoration>,
}

/// Where the next part of an input or an output goes.
struct Next {
    location: u32,
    /// Its byte in a buffer of transform feedback, if it is captured.
    offset: Option<u32>,
}

impl Next {
    fn align(&mut self, bytes: u32) {
        self.offset =
            self.offset.map(|offset| offset.checked_next_multiple_of(bytes).unwrap_or(offset));
    }
}

/// The decorations that the parts of something share with it.
fn inherited(marks: &[(Mark, u32)]) -> Vec<(Mark, u32)> {
    marks
        .iter()
        .filter(|(mark, _)| !matches!(mark, Mark::Location | Mark::Offset))
        .copied()
        .collect()
}

fn find(marks: &[(Mark, u32)], wanted: Mark) -> Option<u32> {
    marks.iter().find(|&&(mark, _)| mark == wanted).map(|&(_, value)| value)
}

fn decoration(&(mark, value): &(Mark, u32)) -> Option<Decoration> {
    Some(match mark {
        Mark::Flat => Decoration::Flat,
        Mark::NoPerspective => Decoration::NoPerspective,
        Mark::Centroid => Decoration::Centroid,
        Mark::Sample => Decoration::Sample,
        Mark::Patch => Decoration::Patch,
        Mark::Invariant => Decoration::Invariant,
        Mark::PerPrimitiveEXT => Decoration::PerPrimitive,
        Mark::RelaxedPrecision => Decoration::Relaxed,
        Mark::Component => Decoration::Component(value),
        Mark::Index => Decoration::Index(value),
        Mark::Stream if value > 0 => Decoration::Stream(value),
        _ => return None,
    })
}

impl Reader<'_> {
    pub fn stage_variable(&mut self, id: Id, direction: Direction, mut ty: Id) -> Read<Pointer> {
        let (index, mut vertices) = (self.index, None);
        let marks = index.marks((id, None));
        let is_array = index.get(ty)?.code == Code::TypeArray;
        if is_array && self.is_per_vertex(marks, direction, (index.get(ty)?.operand(0)?, Some(0))) {
            (vertices, ty) =
                (Some(self.length(index.get(ty)?.operand(1)?)?), index.get(ty)?.operand(0)?);
        }
        let whole = Undeclared {
            name: index.name((id, None)),
            direction,
            ty,
            vertices,
            marks: marks.into(),
            member: None,
        };
        if index.mark((ty, None), Mark::Block).is_none() {
            return Ok(Pointer::Place(self.declare_port(&whole, &mut 0)?.into()));
        }
        if find(marks, Mark::Offset).is_some() {
            return unsupported("an `Offset` on a whole block of outputs");
        }
        let (mut members, mut location) = (Vec::new(), find(marks, Mark::Location).unwrap_or(0));
        for (at, &own) in (0..).zip(&index.get(ty)?.operands) {
            let marks = [index.marks((ty, Some(at))), &inherited(marks)].concat();
            let mut member =
                Undeclared { name: index.name((ty, Some(at))), ty: own, marks, ..whole.clone() };
            members.push(if find(&member.marks, Mark::BuiltIn).is_some() {
                Err(member)
            } else {
                member.member =
                    Some(Decoration::Member(index.name((ty, None)), whole.name.clone()));
                Ok(self.declare_port(&member, &mut location)?)
            });
        }
        self.blocks.insert(id, Block { members, per_vertex: whole.vertices.is_some() });
        Ok(Pointer::Block(id, None))
    }

    fn is_per_vertex(
        &self,
        marks: &[(Mark, u32)],
        direction: Direction,
        first_member: Target,
    ) -> bool {
        use spirv::BuiltIn::*;
        let has = |mark| find(marks, mark).or(self.index.mark(first_member, mark)).is_some();
        let is_of_vertex = |code| {
            [Position, PointSize, ClipDistance, CullDistance]
                .iter()
                .any(|&known| known as u32 == code)
        };
        let has_vertices = matches!(
            (self.b.stage(), direction),
            (Stage::TessControl, _) | (Stage::TessEvaluation | Stage::Geometry, Direction::In)
        );
        has(Mark::PerVertexKHR)
            || (self.b.stage(), direction) == (Stage::Mesh, Direction::Out)
            || (has_vertices
                && !has(Mark::Patch)
                && find(marks, Mark::BuiltIn).is_none_or(is_of_vertex))
    }

    /// A member of a block, at one vertex if it has those.
    pub fn member(&mut self, block: Id, member: u32, vertex: Option<Value>) -> Read<Place> {
        let var =
            match expect(self.blocks[&block].members.get(member as usize), "a member")?.clone() {
                Ok(var) => var,
                Err(port) => self.declare_port(&port, &mut 0)?,
            };
        self.blocks.entry(block).and_modify(|block| block.members[member as usize] = Ok(var));
        Ok(vertex.map_or(var.into(), |vertex| self.b.expect_element(var, vertex)))
    }

    /// `location` is the next one that is free.
    fn declare_port(&mut self, port: &Undeclared, location: &mut u32) -> Read<Var> {
        let (one, mut leaves) = (self.ty(port.ty)?, Vec::new());
        let (direction, per_vertex) = (port.direction, port.vertices.is_some());
        let ty =
            port.vertices.clone().map_or(one, |length| self.b.emit(Array { element: one, length }));
        let mut next = Next { location: *location, offset: None };
        self.leaves(port, port.ty, &port.marks, &mut next, &mut leaves)?;
        *location = next.location;
        let name = port.name.clone();
        let var = match &leaves[..] {
            [Leaf::Distances(kind, _)] => {
                self.b.declare(name, Distances { direction, kind: *kind, ty, per_vertex })
            }
            [Leaf::Port(port)] if Varying::fits(self.b.program(), port.link, one) => {
                self.b.declare(name, Varying { direction, ty, port: port.clone(), per_vertex })
            }
            _ => self.b.declare(name, Signature { direction, ty, leaves, per_vertex }),
        };
        self.checked(var)
    }

    fn leaves(
        &mut self,
        port: &Undeclared,
        id: Id,
        marks: &[(Mark, u32)],
        next: &mut Next,
        leaves: &mut Vec<Leaf>,
    ) -> Read {
        let (ty, instruction) = (self.ty(id)?, self.index.get(id)?);
        let (inherited, buffer) = (inherited(marks), find(marks, Mark::XfbBuffer));
        next.location = find(marks, Mark::Location).unwrap_or(next.location);
        next.offset = buffer.and(find(marks, Mark::Offset).or(next.offset));
        let has = |bytes| self.b.has_scalar(ty, &|scalar| scalar.bytes() == bytes);
        let alignment =
            buffer.and_then(|_| [8, 4].into_iter().find(|&bytes| has(bytes))).unwrap_or(2);
        next.align(alignment);
        if leaves.len() > Signature::LEAF_LIMIT || self.b.words(ty) > 1 << 16 {
            return Err("the input or output is too large".into());
        } else if instruction.code == Code::TypeStruct {
            (0..).zip(&instruction.operands).try_for_each(|(at, &member)| {
                self.leaves(
                    port,
                    member,
                    &[self.index.marks((id, Some(at))), &inherited].concat(),
                    next,
                    leaves,
                )
            })?;
            next.align(alignment);
            return Ok(());
        }
        let Some(column) = self.b.column(self.b.innermost(ty)) else {
            let count = expect(
                self.b
                    .array(ty)
                    .and_then(|(_, length)| length.count())
                    .filter(|_| self.b.words(ty) > 0),
                "numbers",
            )?;
            return (0..count).try_for_each(|_| {
                self.leaves(port, instruction.operand(0)?, &inherited, next, leaves)
            });
        };
        let mut decorations: Vec<_> =
            marks.iter().filter_map(decoration).chain(port.member.clone()).collect();
        // glslang repeats that small built-in integers are `mediump`, which says nothing: the driver gives them exactly.
        if column.scalar.is_integer() && find(marks, Mark::BuiltIn).is_some() {
            decorations.retain(|said| *said != Decoration::Relaxed);
        }
        if let Some((buffer, offset)) = buffer.zip(next.offset) {
            decorations.push(Decoration::Captured(
                buffer,
                expect(find(marks, Mark::XfbStride), "a stride")?,
                offset,
            ));
            next.offset = Some(offset.saturating_add(self.b.bytes(ty) as u32));
        }
        let link = match find(marks, Mark::BuiltIn)
            .map(|code| expect(spirv::BuiltIn::from_u32(code), "a built-in"))
            .transpose()?
        {
            Some(spirv::BuiltIn::ClipDistance | spirv::BuiltIn::CullDistance)
                if next.offset.is_some() =>
            {
                return unsupported("capturing clip or cull distances");
            }
            Some(code @ (spirv::BuiltIn::ClipDistance | spirv::BuiltIn::CullDistance)) => {
                leaves.push(Leaf::Distances(
                    if code == spirv::BuiltIn::ClipDistance {
                        DistanceKind::Clip
                    } else {
                        DistanceKind::Cull
                    },
                    0,
                ));
                return Ok(());
            }
            Some(code) => Link::BuiltIn(
                opcodes::built_in_of(code)
                    .map_or_else(|| unsupported(format_args!("the built-in {code:?}")), Ok)?,
            ),
            None => Link::Location(next.location),
        };
        next.location = next.location.saturating_add(
            (self.b.component_count(ty) / u64::from(column.lanes)) as u32 * column.locations(),
        );
        leaves.push(Leaf::Port(Port { link, decorations }));
        Ok(())
    }
}
