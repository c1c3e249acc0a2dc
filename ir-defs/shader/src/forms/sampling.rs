//! Filtered reads of textures.
//!
//! The interpreter has no filters. A result is noise that depends on the texture, the sampler and
//! every operand, so two programs agree just when they ask for the same samples.

use super::expect;
use crate::internal::*;

fn texture(p: &dyn Program, value: Value) -> Result<Image, String> {
    let image = p
        .type_as::<SampledImage>(p.type_of(value))
        .and_then(|sampled| p.type_as::<Image>(sampled.image));
    image
        .copied()
        .filter(|image| image.has_levels())
        .ok_or_else(|| "expected a texture with a sampler".into())
}

fn floats(lanes: u8) -> Numeric {
    Scalar::F32.times(lanes)
}

pub(super) fn check_offset(p: &dyn Program, image: Image, offset: Option<Value>) -> Checked {
    ensure(offset.is_none() || image.dimension != Dimension::Cube, "a cube takes no offset")?;
    expect::optional(p, offset, Scalar::I32.times(image.axes()))
}

/// Noise for a question that `salt` and `operands` make up.
pub(super) fn noise(
    m: &mut Machine,
    result: Numeric,
    salt: u32,
    operands: &[Option<Value>],
) -> Eval {
    let words = |operand: &Option<Value>| operand.map(|value| (value, m.get(value).clone()));
    let operands = operands.iter().map(words).collect();
    noise_of(m, result, salt, operands)
}

fn noise_of(
    m: &mut Machine,
    result: Numeric,
    salt: u32,
    operands: Vec<Option<(Value, Datum)>>,
) -> Eval {
    let (mut question, mut floats) = (vec![salt.into()], Vec::new());
    for (position, operand) in (0u32..).zip(operands) {
        if let Some((operand, words)) = operand {
            let is_float =
                m.program.numeric_of(operand).is_some_and(|numeric| numeric.scalar == Scalar::F32);
            question.push(position.into());
            if is_float { &mut floats } else { &mut question }.extend(words.cells());
        }
    }
    let world = m.host::<Host>()?.world();
    let lane = |lane: u8| {
        world.texture(result.scalar, &[&question[..], &[u32::from(lane).into()]].concat(), &floats)
    };
    Ok((0..result.lanes).map(lane).collect::<Result<Datum, _>>()?.into())
}

/// Waits for the rest of the quad, from which a level is worked out.
fn await_quad(m: &mut Machine) -> Eval {
    m.host::<Host>()?.post(Datum::default());
    Ok(Next::Pause)
}

fn is_quad_together(m: &mut Machine) -> Result<bool, Trap> {
    Ok(m.host::<Host>()?.world().is_quad_together())
}

/// A texture with a sampler.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Combine {
    /// The texture.
    pub image: Value,
    /// How it is filtered.
    pub sampler: Value,
}

impl Operation for Combine {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.type_as::<Sampler>(p.type_of(self.sampler)).is_some(), "expected a sampler")?;
        Ok(Typed::new(SampledImage { image: p.type_of(self.image) }))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::from_iter([m.get(self.image)[0], m.get(self.sampler)[0]]).into())
    }
}

/// The image of a texture with a sampler.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct ImageOf {
    /// An image with its sampler.
    pub texture: Value,
}

impl Operation for ImageOf {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        Ok(p.type_as::<SampledImage>(p.type_of(self.texture))
            .ok_or("expected a texture with a sampler")?
            .image
            .into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(m.get(self.texture).slice(0, 1).into())
    }
}

/// A filtered texel, or one float if it is compared with a depth. With no `lod` and no gradients,
/// the level comes from derivatives, so the whole quad must be there. A projective coordinate ends in its divisor.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(Vec4, ExplicitLevel))]
pub struct Sample {
    /// An image with its sampler.
    pub texture: Value,
    /// Floats, with the layer or the divisor last.
    pub coordinate: Value,
    /// The depth that texels are compared with.
    pub compare: Option<Value>,
    /// Is added to the level that derivatives give.
    pub bias: Option<Value>,
    /// The level.
    pub lod: Option<Value>,
    /// The coordinate's gradient along x.
    pub dx: Option<Value>,
    /// The coordinate's gradient along y.
    pub dy: Option<Value>,
    /// Whole texels that are added to the coordinate.
    pub offset: Option<Value>,
    /// The lowest level to use.
    pub min_lod: Option<Value>,
    /// Whether the coordinate's last lane divides the others.
    pub projective: bool,
}

/// A sample at a level, or with gradients, that the shader gives.
pub enum ExplicitLevel {}

impl cases::Case for ExplicitLevel {
    const INFO: &'static CaseInfo = &CaseInfo {
        name: "ExplicitLevel",
        occurs: |form, _| form.to::<Sample>().is_some_and(|sample| !sample.is_implicit()),
    };
}

impl Sample {
    /// A sample with no optional operand.
    pub fn new(texture: Value, coordinate: Value) -> Self {
        let [compare, bias, lod, dx, dy, offset, min_lod] = [None; 7];
        Self { texture, coordinate, compare, bias, lod, dx, dy, offset, min_lod, projective: false }
    }

    /// Whether the level comes from derivatives.
    pub fn is_implicit(&self) -> bool {
        self.lod.is_none() && self.dx.is_none()
    }

    fn result(&self, image: Image) -> Numeric {
        image.scalar.times(if self.compare.is_some() { 1 } else { 4 })
    }
}

impl Operation for Sample {
    fn typing(&self, p: &dyn Program) -> Typing {
        let image = texture(p, self.texture)?;
        ensure(
            !self.projective || !(image.arrayed || image.dimension == Dimension::Cube),
            "it cannot be projective",
        )?;
        expect::exactly(
            p,
            self.coordinate,
            floats(image.sample_lanes() + u8::from(self.projective)),
        )?;
        [self.compare, self.bias, self.lod, self.min_lod]
            .into_iter()
            .try_for_each(|one| expect::optional(p, one, floats(1)))?;
        [self.dx, self.dy]
            .into_iter()
            .try_for_each(|gradient| expect::optional(p, gradient, floats(image.axes())))?;
        let levels = [self.bias, self.lod, self.dx].iter().flatten().count();
        ensure(
            levels <= 1 && self.dx.is_some() == self.dy.is_some(),
            "give one of a bias, a level and two gradients",
        )?;
        ensure(self.lod.and(self.min_lod).is_none(), "an explicit level takes no clamp")?;
        check_offset(p, image, self.offset)?;
        if self.is_implicit() {
            expect::stage(p, Stage::Fragment)?;
        }
        Ok(Typed::new(self.result(image)))
    }
    fn effects(&self) -> Effects {
        Effects { pinned: self.is_implicit(), ..Effects::PURE }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        if self.is_implicit() { await_quad(m) } else { self.wake(m) }
    }
    fn wake(&self, m: &mut Machine) -> Eval {
        let Self {
            texture: t,
            coordinate,
            compare,
            bias,
            lod,
            dx,
            dy,
            offset,
            min_lod,
            projective,
        } = *self;
        let result = self.result(texture(m.program, t).map_err(Trap::Undefined)?);
        if self.is_implicit() && !is_quad_together(m)? {
            return Ok(Datum::undefined(result.lanes.into()).into());
        }
        let operands = [Some(t), Some(coordinate), compare, bias, lod, dx, dy, offset, min_lod];
        let mut operands =
            operands.map(|operand| operand.map(|value| (value, m.get(value).clone())));
        if let Some(divisor) =
            operands[1].as_mut().filter(|_| projective).and_then(|(_, words)| words.pop())
        {
            for (_, words) in operands[1..3].iter_mut().flatten() {
                *words = words
                    .cells()
                    .map(|lane| Cells.primitive(Op::Div, Scalar::F32, &[lane, divisor]))
                    .collect();
            }
        }
        noise_of(m, result, 0, operands.into())
    }
}

/// One component, or one comparison, of each of the four texels that a filter would use.
/// `offsets` has a constant offset for each texel, or is empty.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(Vec4))]
pub struct Gather {
    /// An image with its sampler.
    pub texture: Value,
    /// Floats, with the layer last.
    pub coordinate: Value,
    /// Which one of each texel.
    pub component: u8,
    /// The depth that texels are compared with.
    pub compare: Option<Value>,
    /// Whole texels that are added to the coordinate.
    pub offset: Option<Value>,
    /// Four offsets, or none.
    #[form(named)]
    pub offsets: Box<[Value]>,
}

impl Operation for Gather {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let image = texture(p, self.texture)?;
        ensure(
            matches!(image.dimension, Dimension::D2 | Dimension::Cube),
            "expected a 2D or cube texture",
        )?;
        ensure(self.component < 4, "the component is out of range")?;
        ensure(
            self.offsets.is_empty() || (self.offsets.len() == 4 && self.offset.is_none()),
            "give one offset or four",
        )?;
        self.offsets
            .iter()
            .chain(&self.offset)
            .try_for_each(|&offset| check_offset(p, image, Some(offset)))?;
        expect::exactly(p, self.coordinate, floats(image.sample_lanes()))?;
        expect::optional(p, self.compare, floats(1)).map(|()| Typed::new(image.scalar.times(4)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let mut operands =
            vec![Some(self.texture), Some(self.coordinate), self.compare, self.offset];
        operands.extend(self.offsets.iter().copied().map(Some));
        let image = texture(m.program, self.texture).map_err(Trap::Undefined)?;
        noise(m, image.scalar.times(4), 2 + u32::from(self.component), &operands)
    }
}

/// The level that a sample would use, and that level before clamping.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(Vec2))]
pub struct QueryLod {
    /// An image with its sampler.
    pub texture: Value,
    /// Floats, with no layer.
    pub coordinate: Value,
}

impl Operation for QueryLod {
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::stage(p, Stage::Fragment)?;
        expect::exactly(p, self.coordinate, floats(texture(p, self.texture)?.axes()))
            .map(|()| Typed::new(floats(2)))
    }
    fn effects(&self) -> Effects {
        Effects { pinned: true, ..Effects::PURE }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        await_quad(m)
    }
    fn wake(&self, m: &mut Machine) -> Eval {
        if !is_quad_together(m)? {
            return Ok(Datum::undefined(2).into());
        }
        noise(m, floats(2), 6, &[Some(self.texture), Some(self.coordinate)])
    }
}
