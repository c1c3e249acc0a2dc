//! Samples, single texels, and the sizes of images.

use crate::internal::*;
use crate::operands::Source;

const ALL: [u8; 4] = [0, 1, 2, 3];

/// The opcode that each read has when it also gives a status, and whether that one takes a least level.
#[rustfmt::skip]
const TILED: [(&str, u32, bool); 15] = [
    ("gather4", 219, false), ("gather4_c", 220, false), ("gather4_po", 221, false), ("gather4_po_c", 222, false),
    ("ld", 223, false), ("ldms", 224, false), ("ld_uav_typed", 225, false), ("ld_raw", 226, false), ("ld_structured", 227, false),
    ("sample_l", 228, false), ("sample_c_lz", 229, false),
    ("sample", 230, true), ("sample_b", 231, true), ("sample_d", 232, true), ("sample_c", 233, true),
];

impl Emitter<'_> {
    fn origin(&self, handle: Value, part: fn(&Combine) -> Value) -> Result<(Var, List<Index>)> {
        nanoshade_bytecode::origin(self.p, handle, part)
            .ok_or_else(|| self.error("this texture or sampler is never set"))
    }

    fn image(&mut self, handle: Value) -> Result<(Operand, Image)> {
        let (var, indices) = self.origin(handle, |pair| pair.image)?;
        let image =
            self.resources.image(var).ok_or_else(|| self.ill_formed("expected an image"))?;
        Ok((self.view(var, &indices)?, image))
    }

    fn sampler(&mut self, texture: Value, compares: bool) -> Result<Operand> {
        let (var, indices) = self.origin(texture, |pair| pair.sampler)?;
        let sampler = self.resource(var, &indices, File::SAMPLER)?;
        self.resources.note_sampler(var, compares).map_err(|reason| self.error(reason))?;
        Ok(sampler)
    }

    /// An offset, if it is a constant that fits in an instruction.
    fn small_offset(&mut self, offset: Value) -> Result<Option<[i32; 3]>> {
        let Source::Words(words) = self.source(offset)? else { return Ok(None) };
        let axes = [0, 1, 2].map(|axis| words.get(axis).map_or(0, |&word| word as i32));
        Ok(axes.iter().all(|axis| (-8..8).contains(axis)).then_some(axes))
    }

    /// Adds a read of texels, in its form for tiled resources if it has a `least` level or a status.
    pub(crate) fn add_read(
        &mut self,
        mut instruction: Instruction,
        offset: Option<Value>,
        least: Option<Value>,
    ) -> Result<()> {
        let status = self.status.take();
        if least.is_some() || status.is_some() {
            self.needs(Model::Sm5, "a least level of detail")?;
            let row = TILED.iter().find(|row| row.0 == instruction.name);
            let &(_, token, clamps) =
                row.ok_or_else(|| self.ill_formed("this read has no status"))?;
            instruction.token = token;
            instruction.operands.insert(1, status.unwrap_or(Operand::new(File::NULL, &[])));
            match (least, clamps) {
                (Some(least), true) => instruction.operands.push(self.scalar(least)?),
                (Some(_), false) => {
                    return Err(self.error("a sample at a given level cannot have a least one"));
                }
                (None, _) => instruction.operands.extend(clamps.then(|| Operand::word(0))),
            }
            self.features.insert(Feature::TiledResources);
        }
        let refusal = self.error("Direct3D needs this offset to be a constant from -8 to 7");
        let offset = offset.map(|offset| self.small_offset(offset)?.ok_or(refusal)).transpose()?;
        self.push(Instruction { offset: offset.filter(|&axes| axes != [0; 3]), ..instruction });
        Ok(())
    }

    /// The destination, the coordinate, the texture and the sampler.
    fn sampling(
        &mut self,
        texture: Value,
        coordinate: Value,
        compares: bool,
    ) -> Result<Vec<Operand>> {
        let (to, (image, _)) = (self.destination()?, self.image(texture)?);
        let (coordinate, sampler) = (self.in_order(coordinate)?, self.sampler(texture, compares)?);
        Ok(vec![to.operand.clone(), coordinate, to.reading(image, &ALL), sampler])
    }
}

instruction!(Sample, |e, sample| {
    let &Sample { texture, coordinate, compare, bias, lod, dx, dy, offset, min_lod, projective } =
        sample;
    let is_level_zero = lod.map(|lod| e.source(lod)).transpose()?;
    let is_level_zero = matches!(is_level_zero, Some(Source::Words(words)) if words[0] << 1 == 0);
    let (name, opcode, scalar) = match (compare, bias, lod, dx) {
        _ if projective => return Err(e.ill_formed("a sample is still projective")),
        (Some(_), None, None, None) => ("sample_c", 70, compare),
        (Some(_), ..) if is_level_zero => ("sample_c_lz", 71, compare),
        (Some(_), ..) => {
            return Err(e.error("Direct3D compares depths only at the usual level, or at level 0"));
        }
        (_, Some(_), ..) => ("sample_b", 74, bias),
        (_, _, Some(_), _) => ("sample_l", 72, lod),
        (.., Some(_)) => ("sample_d", 73, None),
        _ => ("sample", 69, None),
    };
    if compare.is_some() && e.image(texture)?.1.arrayed {
        e.needs(Model::Sm41, "comparing depths in an array of textures")?;
    }
    let mut operands = e.sampling(texture, coordinate, compare.is_some())?;
    operands.extend(scalar.map(|scalar| e.scalar(scalar)).transpose()?);
    for gradient in dx.into_iter().chain(dy) {
        operands.push(e.in_order(gradient)?);
    }
    e.add_read(Instruction::new(name, opcode, operands), offset, min_lod)
});

instruction!(
    Gather,
    |e, &Gather { texture, coordinate, component, compare, offset, ref offsets }| {
        if !offsets.is_empty() {
            return Err(
                e.error("a gather with an offset for each texel is not supported on Direct3D")
            );
        }
        let mut operands = e.sampling(texture, coordinate, compare.is_some())?;
        operands[3].selection = Selection::One(component);
        operands.extend(compare.map(|compare| e.scalar(compare)).transpose()?);
        let is_small = offset
            .map(|offset| e.small_offset(offset))
            .transpose()?
            .is_none_or(|small| small.is_some());
        if let Some(offset) = offset.filter(|_| !is_small) {
            operands.insert(2, e.in_order(offset)?);
        }
        if component != 0 || compare.is_some() || !is_small {
            e.needs(Model::Sm5, "this kind of gather")?;
        }
        let (name, opcode) = match (is_small, compare) {
            (true, None) => ("gather4", 109),
            (true, Some(_)) => ("gather4_c", 126),
            (false, None) => ("gather4_po", 127),
            (false, Some(_)) => ("gather4_po_c", 128),
        };
        e.add_read(Instruction::new(name, opcode, operands), offset.filter(|_| is_small), None)
    }
);

instruction!(QueryLod, |e, &QueryLod { texture, coordinate }| {
    let operands = e.sampling(texture, coordinate, false)?;
    e.add("lod", 108, operands);
    Ok(())
});

instruction!(Fetch, |e, &Fetch { image, coordinate, lod, sample, offset }| {
    let (var, _) = e.origin(image, |pair| pair.image)?;
    e.resources.usage(var).into_iter().for_each(|usage| usage.is_fetched = true);
    if let Some(sample) = sample {
        if matches!(e.source(sample)?, Source::Register(..)) {
            e.needs(Model::Sm41, "a sample's index that is not a constant")?;
        }
        if e.header.stage != Stage::Fragment {
            e.needs(Model::Sm41, "reading a multisampled texture outside a pixel shader")?;
        }
    }
    let (to, (view, image), mut address) =
        (e.destination()?, e.image(image)?, e.source(coordinate)?);
    // The last lane is repeated, which puts the level in the fourth component.
    if let Some(lod) = lod {
        address = address
            .and(e.source(lod)?)
            .ok_or_else(|| e.ill_formed("a level is not beside its coordinate"))?;
    }
    let mut operands = vec![to.operand.clone(), address.in_order(), to.reading(view, &ALL)];
    operands.extend(sample.map(|sample| e.scalar(sample)).transpose()?);
    let (name, opcode) = match (image.storage, sample) {
        (Some(_), _) => ("ld_uav_typed", 163),
        (_, Some(_)) => ("ldms", 46),
        _ => ("ld", 45),
    };
    e.add_read(Instruction::new(name, opcode, operands), offset, None)
});

instruction!(Residency, |e, _| {
    let to = e.destination()?.operand;
    e.status
        .replace(to)
        .map_or(Ok(()), |_| Err(e.error("Direct3D gives the status of a read only once")))
});

instruction!(DeviceQuery, |e, query| {
    let to = e.destination()?;
    match query.question {
        Question::AreMapped(status) => {
            e.needs(Model::Sm5, "the status of a tiled resource")?;
            e.features.insert(Feature::TiledResources);
            let status = e.scalar(status)?;
            e.add("check_access_fully_mapped", 234, [to.operand, status]);
        }
        Question::TargetSamples => {
            let target = to.reading(Operand::new(File::RASTERIZER, &[]), &[0]);
            e.add("sampleinfo", 111 | 1 << 11, [to.operand, target]);
        }
    }
    Ok(())
});

instruction!(WriteTexel, |e, &WriteTexel { image, coordinate, texel, .. }| {
    let view = e.image(image)?.0.with(Selection::Mask(15));
    let operands = [view, e.in_order(coordinate)?, e.in_order(texel)?];
    e.add("store_uav_typed", 164, operands);
    Ok(())
});

instruction!(TexelAtomic, |e,
                           &TexelAtomic {
                               op,
                               image,
                               coordinate,
                               value,
                               comparator,
                               order,
                               ..
                           }| {
    if order.is_some_and(|order| order.semantics != 0) {
        return Err(e.error("memory scopes and semantics are not supported on Direct3D"));
    }
    let (var, indices) = e.parts(image)?;
    let view = e.view(var, &indices)?;
    e.atomic(op, view, coordinate, value, comparator)
});

instruction!(Measure, |e, measure| measured(e, measure, false));
instruction!(FloatMeasure, |e, floats| measured(e, &floats.measure(), true));

fn measured(
    e: &mut Emitter,
    &Measure { extent, image, lod }: &Measure,
    as_floats: bool,
) -> Result<()> {
    let is_uint = u32::from(!as_floats);
    let (to, (view, image)) = (e.destination()?, e.image(image)?);
    let view = to.reading(view, if extent == Extent::Levels { &[3] } else { &ALL });
    if extent == Extent::Samples {
        e.needs(Model::Sm41, "the number of samples")?;
        e.add("sampleinfo", 111 | is_uint << 11, [to.operand, view]);
    } else if image.dimension == Dimension::Buffer {
        if as_floats {
            return Err(e.ill_formed("a buffer's size is an integer"));
        }
        e.needs(Model::Sm5, "the size of a buffer")?;
        e.add("bufinfo", 121, [to.operand, view]);
    } else {
        let level = lod.map_or(Ok(Operand::word(0)), |lod| e.scalar(lod))?;
        e.add("resinfo", 61 | is_uint << 12, [to.operand, level, view]);
    }
    Ok(())
}

instruction!(Load, |e, _| Err(e.ill_formed("a texture is written to a register")));
instruction!(Combine, |e, _| Err(e.ill_formed("a texture is written to a register")));
instruction!(ImageOf, |e, _| Err(e.ill_formed("a texture is written to a register")));
