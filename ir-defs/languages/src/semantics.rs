//! How the parameters of an HLSL entry point meet the stage's variables, and the phases of a hull shader.

use crate::internal::*;

/// What Direct3D does to a component on its way in or out, and Vulkan does not.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Adaptation {
    /// Direct3D 9's face is 1 at the front and -1 at the back.
    Face,
    /// A pixel's position has `w`, and not its reciprocal.
    ReciprocalW,
    /// A `true` that leaves the shader has every bit set.
    AllBits,
    /// A tessellation factor is rounded and clamped as the header's [`Patches`] say.
    Factors,
    /// The same, but the first is the number of isolines, which is not rounded.
    LineFactors,
}

/// The variable for one semantic, and the part of a parameter that it carries.
#[derive(Field, Clone, PartialEq, Eq, Hash)]
pub struct Wire {
    /// An input or an output. If the parameter is over vertices, so is its outermost array.
    pub variable: Var,
    /// For each of its first components, which of the parameter's that is, in one vertex.
    pub components: Vec<u32>,
    /// What happens to them.
    pub adaptation: Option<Adaptation>,
    /// Whether they are floats that the rasteriser interpolates.
    pub is_interpolated: bool,
}

impl Wire {
    /// The type that it has for one vertex.
    pub fn ty(&self, p: &dyn Program, per_vertex: bool) -> TypeId {
        let ty = p.type_at(self.variable);
        p.array(ty).filter(|_| per_vertex).map_or(ty, |(element, _)| element)
    }

    fn check(&self, p: &dyn Program, per_vertex: bool, parameter: u64) -> Checked {
        let ty = self.ty(p, per_vertex);
        let is_numbers =
            p.column(p.innermost(ty)).is_some() && (!per_vertex || ty != p.type_at(self.variable));
        ensure(
            is_numbers && self.components.len() as u64 <= p.component_count(ty),
            "a wire has too few numbers",
        )?;
        ensure(
            self.components.iter().all(|&at| u64::from(at) < parameter),
            "the parameter has no such component",
        )
    }

    /// The scalar and the address of each component that it carries for a vertex.
    fn cells(&self, m: &Machine, vertex: Option<Cell>) -> Result<Vec<(Scalar, Address)>, Trap> {
        let (p, whole) = (m.program, m.address(self.variable));
        let start = vertex.map_or_else(
            || Ok(whole.clone()),
            |vertex| element_address(m, whole, p.type_at(self.variable), vertex),
        )?;
        let components =
            p.components(self.ty(p, vertex.is_some())).into_iter().take(self.components.len());
        Ok(components.map(|(scalar, byte)| (scalar, start.at(byte))).collect())
    }

    /// Its component number `at`, as the other side has it.
    fn adapted(
        &self,
        header: &Header,
        at: usize,
        (scalar, cell): (Scalar, Cell),
    ) -> (Scalar, Cell) {
        let float = |number: f32| Cell::from(number.to_bits());
        let (apply, truth) = (
            |op, left, right| Cells.primitive(op, Scalar::F32, &[left, right]),
            || Cells.converted(scalar, Scalar::Bool, cell),
        );
        match self.adaptation {
            Some(Adaptation::Face) => {
                (Scalar::F32, Cells.choose([truth(), float(1.0), float(-1.0)]))
            }
            Some(Adaptation::ReciprocalW) if at == 3 => (scalar, apply(Op::Div, float(1.0), cell)),
            Some(Adaptation::AllBits) => {
                (Scalar::U32, Cells.choose([truth(), u32::MAX.into(), 0.into()]))
            }
            Some(kind @ (Adaptation::Factors | Adaptation::LineFactors)) => {
                let Patches { max_factor, pow2, .. } = header.patches.unwrap_or_default();
                let mut factor = Cells.converted(scalar, Scalar::F32, cell);
                if pow2 && (kind, at) != (Adaptation::LineFactors, 0) {
                    let rounded = |number: f32| {
                        std::iter::successors(Some(1.0f32), |power| Some(power * 2.0))
                            .find(|&power| power >= number)
                    };
                    let number = factor.word().map(f32::from_bits);
                    factor = number
                        .and_then(
                            |number| if number > 1.0 { rounded(number) } else { Some(number) },
                        )
                        .map(f32::to_bits)
                        .into();
                }
                (
                    Scalar::F32,
                    max_factor.map_or(factor, |limit| apply(Op::NMin, factor, Cells.number(limit))),
                )
            }
            Some(Adaptation::ReciprocalW) | None => (scalar, cell),
        }
    }
}

/// A parameter of the entry point, from the variables of its semantics.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Receive {
    /// The type of the result, which is made of numbers.
    pub ty: TypeId,
    /// Where each of its components comes from.
    pub wires: Vec<Wire>,
    /// How many vertices it is for, if it is an array over them.
    pub vertices: Option<u32>,
    /// Where in the fragment to interpolate, if not at the usual place.
    pub position: Option<Position>,
}

impl Receive {
    /// How many components one vertex has.
    pub fn stride(&self, p: &dyn Program) -> usize {
        (p.component_count(self.ty) / u64::from(self.vertices.unwrap_or(1).max(1))) as usize
    }

    /// Each vertex, or `None` once.
    pub fn each_vertex(&self) -> impl Iterator<Item = Option<u32>> + use<> {
        let vertices = self.vertices;
        (0..vertices.unwrap_or(1)).map(move |vertex| vertices.map(|_| vertex))
    }
}

impl Operation for Receive {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.has_values(self.ty) && p.is_flattenable(self.ty), "expected numbers")?;
        self.wires
            .iter()
            .try_for_each(|wire| wire.check(p, self.vertices.is_some(), self.stride(p) as u64))?;
        let fed: FxHashSet<_> = self.wires.iter().flat_map(|wire| &wire.components).collect();
        ensure(fed.len() == self.stride(p), "a component has no wire").map(|()| self.ty.into())
    }

    fn effects(&self) -> Effects {
        Effects { reads: Access::Anything, pinned: self.position.is_some(), ..Effects::PURE }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let (p, stride) = (m.program, self.stride(m.program));
        let (scalars, mut result) =
            (p.components(self.ty), Datum::undefined(p.component_count(self.ty) as usize));
        for (vertex, wire) in
            self.each_vertex().flat_map(|vertex| self.wires.iter().map(move |wire| (vertex, wire)))
        {
            for (at, ((scalar, address), &component)) in
                wire.cells(m, vertex.map(Cell::from))?.into_iter().zip(&wire.components).enumerate()
            {
                let mut cell = storage::read_lanes(m.memory, &address, scalar, [0])?[0];
                if let Some(position) = self.position.filter(|_| wire.is_interpolated) {
                    cell = Cells.primitive(Op::Add, scalar, &[cell, position.shift(m)]);
                }
                let target = vertex.unwrap_or(0) as usize * stride + component as usize;
                let (from, cell) = wire.adapted(p.shader_header(), at, (scalar, cell));
                result[target] = Cells.converted(from, scalars[target].0, cell);
            }
        }
        Ok(result.into())
    }
}

/// Writes a result or an output parameter of the entry point to the variables of its semantics.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Send {
    /// It is made of numbers.
    pub value: Value,
    /// Where each of its components goes.
    pub wires: Vec<Wire>,
    /// Which vertex it is, if the variables are arrays over them.
    pub vertex: Option<Value>,
}

impl Operation for Send {
    fn typing(&self, p: &dyn Program) -> Typing {
        let ty = p.type_of(self.value);
        ensure(p.is_flattenable(ty), "expected numbers")?;
        ensure(
            self.vertex.is_none_or(|vertex| p.numeric_of(vertex) == Some(Scalar::U32.times(1))),
            "a vertex is a `u32`",
        )?;
        self.wires
            .iter()
            .try_for_each(|wire| wire.check(p, self.vertex.is_some(), p.component_count(ty)))
            .map(|()| Typed::Nothing)
    }

    fn effects(&self) -> Effects {
        Effects { writes: Access::Anything, ..Effects::PURE }
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        let (p, vertex) = (m.program, self.vertex.map(|vertex| m.get(vertex)[0]));
        let (scalars, cells) = (p.components(p.type_of(self.value)), m.get(self.value));
        for wire in &self.wires {
            for (at, ((scalar, address), &component)) in
                wire.cells(m, vertex)?.into_iter().zip(&wire.components).enumerate()
            {
                let given = Cells.converted(
                    scalars[component as usize].0,
                    scalar,
                    cells[component as usize],
                );
                let (_, sent) = wire.adapted(p.shader_header(), at, (scalar, given));
                storage::write_lanes(m.memory, &address, scalar, [0], &Datum::of(sent))?;
            }
        }
        Ok(Next::Done)
    }
}

/// The second phase of a hull shader, which runs once for the patch.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct PatchConstants {
    /// The control point that this invocation has made, as a `u32`.
    pub point: Value,
    /// Whether the phase reads control points, so that all must be made before it starts.
    pub reads_points: bool,
    /// Its code.
    pub body: Block,
}

impl Operation for PatchConstants {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.stage() == Stage::TessControl, "only a hull shader has phases")?;
        ensure(
            p.numeric_of(self.point) == Some(Scalar::U32.times(1)),
            "a control point is a `u32`",
        )?;
        let body = p.block(self.body);
        ensure(body.params.is_empty() && body.results.is_empty(), "a phase takes and gives nothing")
            .map(|()| Typed::Nothing)
    }

    fn effects(&self) -> Effects {
        Effects::ANY
    }

    fn catches(&self, _: Jump, _: Block, _: &dyn Program) -> Catch {
        Catch::Forbids
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        if self.reads_points {
            Barrier { wait: true, ..Barrier::default() }.eval(m)
        } else {
            self.wake(m)
        }
    }

    fn wake(&self, m: &mut Machine) -> Eval {
        Ok(if Cells::holds(Op::Eq, m.get(self.point)[0], 0)? {
            Next::Enter(self.body, Vec::new())
        } else {
            Next::Done
        })
    }
}
