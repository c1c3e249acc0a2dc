//! OpenGL's inputs and outputs that Vulkan lacks, or means differently.
//!
//! Each stands in for variables that Vulkan has, which are declared before it. An input is computed
//! from them at the start. An output is handed on to them with each vertex or fragment.

use crate::internal::*;

const FLOAT: Numeric = Scalar::F32.times(1);
const VECTOR: Numeric = Scalar::F32.times(4);

fn holds(p: &dyn Program, variables: &[Var], wanted: Numeric) -> Checked {
    let fits = variables.iter().all(|&var| p.numeric(p.type_at(var)) == Some(wanted));
    ensure(fits, &format!("expected variables of type {}", wanted.keyword()))
}

/// The length of a variable that is an array of `element`.
fn length(p: &dyn Program, var: Var, element: Numeric) -> Result<u32, String> {
    let array = p.array(p.type_at(var)).filter(|&(of, _)| p.numeric(of) == Some(element));
    let count = array.and_then(|(_, length)| length.count()).filter(|&count| count <= 32);
    count.ok_or_else(|| format!("expected a short array of {}", element.keyword()))
}

fn contents(m: &mut Machine, var: Var) -> Result<Datum, Trap> {
    storage::read(m.program, m.memory, m.address(var), m.program.type_at(var))
}

fn apply(op: Op, left: Cell, right: Cell) -> Cell {
    Cells.primitive(op, Scalar::F32, &[left, right])
}

fn float(value: f32) -> Cell {
    value.to_bits().into()
}

/// Storage for an input that holds `value`, whose scalars are of one word.
fn input(m: &mut Machine, value: Datum) -> Result<Address, Trap> {
    let address = m.memory.allocate(4 * value.len() as u64)?;
    storage::write_lanes(m.memory, &address, Scalar::F32, 0..value.len() as u8, &value)
        .map(|()| address)
}

/// Storage for an output. `convert` makes the value of `targets` from that of `source`, or its own.
fn output(
    m: &mut Machine,
    ty: TypeId,
    source: Option<Var>,
    targets: &[Var],
    convert: impl Fn(Datum) -> Datum + 'static,
) -> Result<Address, Trap> {
    let (words, own) = (m.program.words(ty) as u8, m.memory.allocate(m.program.bytes(ty))?);
    let from = source.map_or(&own, |source| m.address(source)).clone();
    let targets: Vec<_> = targets.iter().map(|&target| m.address(target).clone()).collect();
    m.host::<Host>()?.before_outputs(Box::new(move |memory| {
        let value = convert(storage::read_lanes(memory, &from, Scalar::F32, 0..words)?);
        targets.iter().try_for_each(|target| {
            storage::write_lanes(memory, target, Scalar::F32, 0..value.len() as u8, &value)
        })
    }));
    Ok(own)
}

macro_rules! stand_in {
    ($form:ident, check: |$checked:pat_param, $p:pat_param| $check:expr, allocate: |$this:pat_param, $m:pat_param| $allocate:expr) => {
        impl Declaration for $form {
            fn ty(&self) -> TypeId {
                self.ty
            }
            fn check(&self, p: &dyn Program) -> Checked {
                let ($checked, $p) = (self, p);
                $check
            }
            fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
                let ($this, $m) = (self, m);
                $allocate
            }
        }
    };
}

/// Checks that a stand-in's own type, and those of `others`, are all `wanted`.
fn alike(p: &dyn Program, ty: TypeId, others: &[Var], wanted: Numeric) -> Checked {
    ensure(p.numeric(ty) == Some(wanted), "the type does not fit")?;
    holds(p, others, wanted)
}

/// A position whose depth runs from `-w` to `w`. That of `output` runs from 0.
#[derive(Form, Clone)]
#[form(Var)]
pub struct ClipPosition {
    /// Four floats.
    pub ty: TypeId,
    /// Vulkan's position.
    pub output: Var,
}

stand_in!(ClipPosition,
check: |this, p| alike(p, this.ty, &[this.output], VECTOR),
allocate: |this, m| output(m, this.ty, None, &[this.output], |mut position| {
    position[2] = apply(Op::Mul, apply(Op::Add, position[2], position[3]), float(0.5));
    position
}));

/// A point size that is ignored: `output` gets `size`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct FixedPointSize {
    /// A float.
    pub ty: TypeId,
    /// Vulkan's point size.
    pub output: Var,
    /// The size of every point.
    pub size: Literal,
}

stand_in!(FixedPointSize,
    check: |this, p| ensure(this.size.scalar() == Scalar::F32, "expected a float").and_then(|()| alike(p, this.ty, &[this.output], FLOAT)),
    allocate: |&FixedPointSize { ty, output: target, size }, m| output(m, ty, None, &[target], move |_| Datum::word(size.bits())));

/// `gl_ClipVertex`. The clip distances in `output` are from it, or else from `position`, to those of
/// `planes` whose bits are `enabled`. The others are zero.
#[derive(Form, Clone)]
#[form(Var)]
pub struct ClipVertex {
    /// Four floats.
    pub ty: TypeId,
    /// The clip distances.
    pub output: Var,
    /// The uniform `gl_ClipPlane`.
    pub planes: Var,
    /// A bit for each plane.
    #[form(named)]
    pub enabled: u32,
    /// What is clipped if the shader has no `gl_ClipVertex`.
    pub position: Option<Var>,
}

stand_in!(ClipVertex,
check: |this, p| {
    ensure(length(p, this.output, FLOAT)? <= length(p, this.planes, VECTOR)?, "too few planes")?;
    alike(p, this.ty, this.position.as_slice(), VECTOR)
},
allocate: |this, m| {
    let (p, enabled) = (m.program, this.enabled);
    let (planes, count) = (contents(m, this.planes)?, p.words(p.type_at(this.output)) as usize);
    output(m, this.ty, this.position, &[this.output], move |vertex| {
        let distance = |plane: usize| match enabled >> plane & 1 {
            0 => float(0.0),
            _ => Op::Dot.eval(VECTOR, &[&vertex, &planes.slice(plane * 4, 4)])[0],
        };
        (0..count).map(distance).collect()
    })
});

/// Clip distances, of which only those whose bits are `enabled` clip. They start as zero,
/// and in `output` the others are no less than that.
#[derive(Form, Clone)]
#[form(Var)]
pub struct MaskedDistances {
    /// An array of floats.
    pub ty: TypeId,
    /// The distances that clip.
    pub output: Var,
    /// A bit for each distance.
    #[form(named)]
    pub enabled: u32,
}

stand_in!(MaskedDistances,
check: |this, p| {
    ensure(p.type_at(this.output) == this.ty, "the types differ")?;
    length(p, this.output, FLOAT).map(drop)
},
allocate: |&MaskedDistances { ty, output: target, enabled }, m| {
        let own = output(m, ty, None, &[target], move |all| {
            (0..all.len()).map(|at| if enabled >> at & 1 == 1 { all[at] } else { apply(Op::Max, all[at], float(0.0)) }).collect()
        })?;
        storage::set_words(m.memory, &own, (0..m.program.words(ty)).map(|_| 0));
        Ok(own)
    });

/// `gl_FragColor`, which goes to every one of `outputs`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct FragColor {
    /// Four floats.
    pub ty: TypeId,
    /// One for each attachment.
    pub outputs: Vec<Var>,
}

stand_in!(FragColor,
    check: |this, p| alike(p, this.ty, &this.outputs, VECTOR),
    allocate: |this, m| output(m, this.ty, None, &this.outputs, |color| color));

/// A vertex's colour, which is clamped to 0..1 on its way to `output`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct ClampedColor {
    /// Four floats.
    pub ty: TypeId,
    /// What the next stage gets.
    pub output: Var,
}

stand_in!(ClampedColor,
    check: |this, p| alike(p, this.ty, &[this.output], VECTOR),
    allocate: |this, m| output(m, this.ty, None, &[this.output], |color| Op::Saturate.eval(VECTOR, &[&color])));

/// A fragment's colour: `front` if it is `facing` the viewer, and else `back`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct FacingColor {
    /// Four floats.
    pub ty: TypeId,
    /// `gl_FrontFacing`.
    pub facing: Var,
    /// The input for the front.
    pub front: Var,
    /// The input for the back.
    pub back: Var,
}

stand_in!(FacingColor,
check: |this, p| {
    holds(p, &[this.facing], Scalar::Bool.times(1))?;
    alike(p, this.ty, &[this.front, this.back], VECTOR)
},
allocate: |this, m| {
    let (facing, front, back) = (contents(m, this.facing)?[0], contents(m, this.front)?, contents(m, this.back)?);
    input(m, front.cells().zip(back.cells()).map(|(front, back)| Cells.choose([facing, front, back])).collect())
});

/// `gl_FragCoord` with another origin than that of `coordinate`. With a `height`, rows count from
/// the other edge. If it is `whole`, the centres of pixels are whole numbers.
#[derive(Form, Clone)]
#[form(Var)]
pub struct WindowCoord {
    /// Four floats.
    pub ty: TypeId,
    /// Vulkan's `gl_FragCoord`.
    pub coordinate: Var,
    /// The uniform `gl_FramebufferHeight`.
    pub height: Option<Var>,
    /// Whether the centres of pixels are at whole numbers.
    pub whole: bool,
}

stand_in!(WindowCoord,
check: |this, p| holds(p, this.height.as_slice(), FLOAT).and_then(|()| alike(p, this.ty, &[this.coordinate], VECTOR)),
allocate: |this, m| {
    let mut coordinate = contents(m, this.coordinate)?;
    if let Some(height) = this.height {
        coordinate[1] = apply(Op::Sub, contents(m, height)?[0], coordinate[1]);
    }
    for axis in coordinate.iter_mut().take(2).filter(|_| this.whole) {
        *axis = apply(Op::Sub, *axis, float(0.5));
    }
    input(m, coordinate)
});

/// `gl_PointCoord`, whose rows count from the other edge than those of `coordinate`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct SpriteCoord {
    /// Two floats.
    pub ty: TypeId,
    /// Vulkan's `gl_PointCoord`.
    pub coordinate: Var,
}

stand_in!(SpriteCoord,
check: |this, p| alike(p, this.ty, &[this.coordinate], Scalar::F32.times(2)),
allocate: |this, m| {
    let mut coordinate = contents(m, this.coordinate)?;
    coordinate[1] = apply(Op::Sub, float(1.0), coordinate[1]);
    input(m, coordinate)
});

/// `gl_InstanceID`, which counts from 0 where Vulkan's `index` counts from `base`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct InstanceId {
    /// An `i32`.
    pub ty: TypeId,
    /// `gl_InstanceIndex`.
    pub index: Var,
    /// `gl_BaseInstance`.
    pub base: Var,
}

stand_in!(InstanceId,
check: |this, p| alike(p, this.ty, &[this.index, this.base], Scalar::I32.times(1)),
allocate: |this, m| {
    let (index, base) = (contents(m, this.index)?, contents(m, this.base)?);
    input(m, Op::Sub.eval(Scalar::I32.times(1), &[&index, &base]))
});
