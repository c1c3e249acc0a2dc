//! Single texels, and the sizes of images.

use super::expect;
use super::sampling::{check_offset, noise};
use crate::internal::*;
use crate::run::Event;

fn image(p: &dyn Program, ty: TypeId) -> Result<Image, String> {
    p.type_as(ty).copied().ok_or_else(|| "expected an image".into())
}

/// The image of type `ty`, once the operands that name a texel are checked.
fn addressed(
    p: &dyn Program,
    ty: TypeId,
    coordinate: Value,
    sample: Option<Value>,
) -> Result<Image, String> {
    let image = image(p, ty)?;
    ensure(image.multisampled == sample.is_some(), "just a multisampled image takes a sample")?;
    sample.map_or(Ok(()), |sample| expect::index(p, sample))?;
    expect::integers(p, coordinate, image.texel_lanes()).map(|()| image)
}

fn check_level(p: &dyn Program, image: Image, lod: Option<Value>) -> Checked {
    ensure(image.has_levels() == lod.is_some(), "just an image with levels takes a level")?;
    lod.map_or(Ok(()), |lod| expect::index(p, lod))
}

/// The texel of a storage image that some operands name.
fn texel(
    m: &Machine,
    image: Cell,
    coordinate: Value,
    sample: Option<Value>,
) -> Result<Vec<Cell>, Trap> {
    let cells = [image]
        .into_iter()
        .chain(m.get(coordinate).cells())
        .chain(sample.map(|sample| m.get(sample)[0]));
    let defined = |cell| Cells::holds(Op::Ge, cell, 0).map(|_| cell);
    cells
        .map(defined)
        .collect::<Result<_, _>>()
        .map_err(|_| Trap::undefined("a texel's coordinate is undefined"))
}

/// One texel of a texture, a storage image or an input attachment.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(Vec4))]
pub struct Fetch {
    /// What is read.
    pub image: Value,
    /// Integers, with the layer last.
    pub coordinate: Value,
    /// The level.
    pub lod: Option<Value>,
    /// Which sample of a multisampled image.
    pub sample: Option<Value>,
    /// Is added to the coordinate.
    pub offset: Option<Value>,
}

impl Operation for Fetch {
    fn typing(&self, p: &dyn Program) -> Typing {
        let image = addressed(p, p.type_of(self.image), self.coordinate, self.sample)?;
        ensure(
            image.storage.is_some() || image.dimension != Dimension::Cube,
            "a cube texture can only be sampled",
        )?;
        ensure(
            image.storage.is_none() || self.offset.is_none(),
            "a storage image takes no offset",
        )?;
        check_offset(p, image, self.offset)?;
        check_level(p, image, self.lod).map(|()| Typed::new(image.scalar.times(4)))
    }
    fn effects(&self) -> Effects {
        // Only textures have levels, and nothing writes to a texture.
        Effects {
            reads: if self.lod.is_some() { Access::Nothing } else { Access::Anything },
            ..Effects::PURE
        }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let image = image(m.program, m.program.type_of(self.image)).map_err(Trap::Undefined)?;
        if image.storage.is_none() {
            let operands =
                [Some(self.image), Some(self.coordinate), self.lod, self.sample, self.offset];
            return noise(m, image.scalar.times(4), 7, &operands);
        }
        let texel = texel(m, m.get(self.image)[0], self.coordinate, self.sample)?;
        Ok(m.host::<Host>()?.world().read_texel(image.scalar, &texel)?.into())
    }
}

/// Writes four components to a texel of a storage image.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct WriteTexel {
    /// What is written.
    pub image: Value,
    /// Integers, with the layer last.
    pub coordinate: Value,
    /// The four components.
    pub texel: Value,
    /// Which sample of a multisampled image.
    pub sample: Option<Value>,
}

impl Operation for WriteTexel {
    fn typing(&self, p: &dyn Program) -> Typing {
        let image = addressed(p, p.type_of(self.image), self.coordinate, self.sample)?;
        ensure(image.storage.is_some(), "expected a storage image")?;
        expect::exactly(p, self.texel, image.scalar.times(4)).map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects { writes: Access::Anything, ..Effects::PURE }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (texel, value) =
            (texel(m, m.get(self.image)[0], self.coordinate, self.sample)?, m.get(self.texel));
        let image = image(m.program, m.program.type_of(self.image)).map_err(Trap::Undefined)?;
        m.host::<Host>()?
            .world()
            .write_texel(image.scalar, &texel, value.clone())
            .map(|()| Next::Done)
    }
}

/// An atomic on a texel of the storage image in a place. The result is the old value.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct TexelAtomic {
    /// How the texel is changed.
    pub op: AtomicOp,
    /// Where the image is.
    pub image: Place,
    /// Integers, with the layer last.
    pub coordinate: Value,
    /// The other operand.
    pub value: Value,
    /// Which sample of a multisampled image.
    pub sample: Option<Value>,
    /// For an exchange, what the old value must be.
    pub comparator: Option<Value>,
    /// Who sees it, and what else it orders. With none, all see it and it orders nothing.
    pub order: Option<MemoryOrder>,
}

impl Operation for TexelAtomic {
    fn typing(&self, p: &dyn Program) -> Typing {
        let image = addressed(p, p.type_at(self.image), self.coordinate, self.sample)?;
        ensure(
            matches!(
                image.storage,
                Some(Format::R32i | Format::R32ui | Format::R32f | Format::R64i | Format::R64ui)
            ),
            "expected an r32i, r32ui, r32f, r64i or r64ui image",
        )?;
        self.op.check(p, image.scalar.times(1), self.value, self.comparator)
    }
    fn effects(&self) -> Effects {
        Effects { reads: Access::Anything, writes: Access::Anything, ..Effects::PURE }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let image = image(m.program, m.program.type_at(self.image)).map_err(Trap::Undefined)?;
        let handle = super::access::load(m, self.image)?[0];
        let texel = texel(m, handle, self.coordinate, self.sample)?;
        m.host::<Host>()?.world().hand_on(Event::TexelAtomic);
        let mut contents = m.host::<Host>()?.world().read_texel(image.scalar, &texel)?;
        let old = contents[0];
        self.order.map_or(Ok(()), |order| order.announce(m, false))?;
        contents[0] = self.op.apply(
            image.scalar,
            old,
            m.get(self.value)[0],
            self.comparator.map(|of| m.get(of)[0]),
        );
        m.host::<Host>()?
            .world()
            .write_texel(image.scalar, &texel, contents)
            .map(|()| self.op.result(old))
    }
}

/// What to ask of an image.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// Its texels along each axis, and its layers.
    Size,
    /// How many levels it has.
    Levels,
    /// How many samples each texel has.
    Samples,
}

/// An image's size, or its number of levels or samples, as `i32`s.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(scalar::I32), any(Width))]
pub struct Measure {
    /// What is asked.
    pub extent: Extent,
    /// Of what.
    pub image: Value,
    /// The level whose size is asked.
    pub lod: Option<Value>,
}

impl Measure {
    fn result(&self, image: Image) -> Numeric {
        Scalar::I32.times(if self.extent == Extent::Size { image.size_lanes() } else { 1 })
    }
}

impl Operation for Measure {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let image = image(p, p.type_of(self.image))?;
        ensure(image.dimension != Dimension::Subpass, "an input attachment cannot be measured")?;
        match self.extent {
            Extent::Size => check_level(p, image, self.lod)?,
            Extent::Levels => ensure(
                image.has_levels() && self.lod.is_none(),
                "expected just an image with levels",
            )?,
            Extent::Samples => ensure(
                image.multisampled && self.lod.is_none(),
                "expected just a multisampled image",
            )?,
        }
        Ok(Typed::new(self.result(image)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let image = image(m.program, m.program.type_of(self.image)).map_err(Trap::Undefined)?;
        noise(m, self.result(image), 8 + self.extent as u32, &[Some(self.image), self.lod])
    }
}

/// A code for whether all that a read of a sparse image needed is in memory. [`DriverOp::AreResident`] takes it.
#[derive(Form, Clone, Copy, PartialEq, Eq, Hash)]
#[form(Value, needs(scalar::I32))]
pub struct Residency {
    /// The result of a [`Sample`], a [`Gather`] or a [`Fetch`]. On Direct3D it may be a number from a buffer.
    pub texel: Value,
}

impl Operation for Residency {
    pure!();

    fn typing(&self, p: &dyn Program) -> Typing {
        expect::numeric(p, self.texel).map(|_| Typed::new(Scalar::I32.times(1)))
    }

    fn eval(&self, m: &mut Machine) -> Eval {
        noise(m, Scalar::I32.times(1), 12, &[Some(self.texel)])
    }
}
