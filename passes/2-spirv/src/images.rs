//! Sampling, single texels, and the sizes of images.

use crate::internal::*;
use spirv::ImageOperands as Flag;

/// The operands that have become qualifiers of the image.
const SHARING: Flag = Flag::MAKE_TEXEL_AVAILABLE
    .union(Flag::MAKE_TEXEL_VISIBLE)
    .union(Flag::NON_PRIVATE_TEXEL)
    .union(Flag::VOLATILE_TEXEL);

/// An instruction's optional operands.
#[derive(Default)]
struct Optional {
    bias: Option<Value>,
    lod: Option<Value>,
    dx: Option<Value>,
    dy: Option<Value>,
    offset: Option<Value>,
    offsets: Option<Value>,
    sample: Option<Value>,
    min_lod: Option<Value>,
}

impl Reader<'_> {
    fn optional(&mut self, words: &[u32]) -> Read<Optional> {
        let (mut found, Some((&mask, ids))) = (Optional::default(), words.split_first()) else {
            return Ok(Optional::default());
        };
        let (mut flags, mut ids) = (
            Flag::from_bits_retain(mask)
                - Flag::SIGN_EXTEND
                - Flag::ZERO_EXTEND
                - Flag::NONTEMPORAL
                - SHARING,
            ids.iter(),
        );
        let Optional { bias, lod, dx, dy, offset, offsets, sample, min_lod } = &mut found;
        let in_order = [
            (Flag::BIAS, bias),
            (Flag::LOD, lod),
            (Flag::GRAD, dx),
            (Flag::GRAD, dy),
            (Flag::CONST_OFFSET | Flag::OFFSET, offset),
            (Flag::CONST_OFFSETS, offsets),
            (Flag::SAMPLE, sample),
            (Flag::MIN_LOD, min_lod),
        ];
        for (flag, slot) in in_order.into_iter().filter(|(flag, _)| mask & flag.bits() != 0) {
            let value = self.value(*expect(ids.next(), "more operands")?)?;
            (*slot, flags) = (Some(self.signed_as(value, Scalar::I32)), flags - flag);
        }
        if flags.is_empty() {
            Ok(found)
        } else {
            unsupported(format_args!("the image operand {flags:?}"))
        }
    }

    /// An operand that is an image, with or without a sampler, and its type.
    fn image_operand(&mut self, instruction: &Instruction) -> Read<(Value, Image)> {
        let value = self.value(instruction.operand(0)?)?;
        let ty = self.b.type_of(value);
        Ok((
            value,
            *expect(
                self.b.type_as(self.b.type_as::<SampledImage>(ty).map_or(ty, |pair| pair.image)),
                "an image",
            )?,
        ))
    }

    /// A vector may have more lanes than an instruction reads.
    fn first_lanes(&mut self, value: Value, lanes: u8) -> Read<Value> {
        if !(1..=self.b.lanes(value).min(4)).contains(&lanes) {
            return invalid("expected more lanes");
        }
        Ok(self.b.swizzle(value, &[0, 1, 2, 3][..lanes.into()]))
    }

    fn coordinate(&mut self, instruction: &Instruction, lanes: u8) -> Read<Value> {
        self.value(instruction.operand(1)?).and_then(|value| self.first_lanes(value, lanes))
    }

    pub fn image(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        use Code::*;
        let (code, operand) =
            (instruction.code, |this: &mut Self, at| this.value(instruction.operand(at)?));
        let compares = matches!(
            code,
            ImageSampleDrefImplicitLod
                | ImageSampleDrefExplicitLod
                | ImageSampleProjDrefImplicitLod
                | ImageSampleProjDrefExplicitLod
                | ImageDrefGather
        );
        let projective = matches!(
            code,
            ImageSampleProjImplicitLod
                | ImageSampleProjExplicitLod
                | ImageSampleProjDrefImplicitLod
                | ImageSampleProjDrefExplicitLod
        );
        let compare = compares.then(|| operand(self, 2)).transpose()?;
        Ok(Some(match code {
            SampledImage => {
                let (image, sampler) = (operand(self, 0)?, operand(self, 1)?);
                self.b.emit(Combine { image, sampler })
            }
            Image => operand(self, 0).map(|texture| self.b.emit(ImageOf { texture }))?,
            ImageGather | ImageDrefGather => {
                let ((texture, image), Optional { offset, offsets, bias: None, lod: None, .. }) =
                    (self.image_operand(instruction)?, self.optional(instruction.from(3))?)
                else {
                    return unsupported("a gather at a level");
                };
                let (coordinate, component) = (
                    self.coordinate(instruction, image.sample_lanes())?,
                    if compares { 0 } else { self.fixed(instruction, 2)?.min(4) as u8 },
                );
                let each = offsets.into_iter().flat_map(|all| (0..4).map(move |at| (all, at)));
                let offsets = each
                    .map(|(all, at)| {
                        let one = self.b.extract(all, at);
                        self.signed_as(one, Scalar::I32)
                    })
                    .collect();
                self.b.emit(Gather { texture, coordinate, component, compare, offset, offsets })
            }
            _ if compares
                || projective
                || matches!(code, ImageSampleImplicitLod | ImageSampleExplicitLod) =>
            {
                let (texture, image) = self.image_operand(instruction)?;
                let coordinate =
                    self.coordinate(instruction, image.sample_lanes() + u8::from(projective))?;
                let Optional { bias, lod, dx, dy, offset, min_lod, .. } =
                    self.optional(instruction.from(2 + usize::from(compares)))?;
                self.b.emit(Sample {
                    texture,
                    coordinate,
                    compare,
                    bias,
                    lod,
                    dx,
                    dy,
                    offset,
                    min_lod,
                    projective,
                })
            }
            ImageQueryLod => {
                let (texture, image) = self.image_operand(instruction)?;
                self.coordinate(instruction, image.axes())
                    .map(|coordinate| self.b.emit(QueryLod { texture, coordinate }))?
            }
            ImageFetch | ImageRead => {
                let ((image, shape), Optional { lod, sample, offset, .. }) =
                    (self.image_operand(instruction)?, self.optional(instruction.from(2))?);
                let (coordinate, lod) = (
                    self.coordinate(instruction, shape.texel_lanes())?,
                    lod.or_else(|| shape.has_levels().then(|| self.b.constant(0))),
                );
                let (texel, ty) = (
                    self.b.emit(Fetch { image, coordinate, lod, sample, offset }),
                    self.ty(instruction.ty)?,
                );
                self.first_lanes(texel, expect(self.b.numeric(ty), "numbers")?.lanes)?
            }
            ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQuerySamples => {
                let extent = match code {
                    ImageQueryLevels => Extent::Levels,
                    ImageQuerySamples => Extent::Samples,
                    _ => Extent::Size,
                };
                let (image, lod) = (
                    operand(self, 0)?,
                    (code == ImageQuerySizeLod).then(|| operand(self, 1)).transpose()?,
                );
                self.b.emit(Measure { extent, image, lod })
            }
            _ => return Ok(None),
        }))
    }

    /// A read that also says whether its texels are in memory.
    pub fn sparse(&mut self, instruction: &Instruction) -> Read<Option<Value>> {
        let Some(&(code, _)) = opcodes::SPARSE.iter().find(|pair| pair.1 == instruction.code)
        else {
            return Ok(None);
        };
        let ty = self.index.get(instruction.ty)?.operand(1)?;
        let texel =
            expect(self.image(&Instruction { code, ty, ..instruction.clone() })?, "a texel")?;
        let residency = self.b.emit(Residency { texel });
        self.checked(())?;
        self.pair(instruction, [residency, texel]).map(Some)
    }

    pub fn write_texel(&mut self, instruction: &Instruction) -> Read {
        let ((image, shape), Optional { sample, .. }) =
            (self.image_operand(instruction)?, self.optional(instruction.from(3))?);
        let (coordinate, given) = (
            self.coordinate(instruction, shape.texel_lanes())?,
            self.value(instruction.operand(2)?)?,
        );
        // The format has no room for the lanes that are not given.
        let last = expect(self.b.lanes(given).checked_sub(1), "numbers")?;
        let texel = self.b.swizzle(given, &[0, 1, 2, 3].map(|lane| last.min(lane)));
        let texel = self.signed_as(texel, shape.scalar);
        self.b.emit(WriteTexel { image, coordinate, texel, sample });
        Ok(())
    }
}
