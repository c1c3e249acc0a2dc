//! Sampling, single texels, and the sizes of images.

use crate::internal::*;
use crate::opcodes;
use spirv::ImageOperands as Flag;

/// An instruction's optional operands. They must be added in the order of their bits.
#[derive(Default)]
struct Optional {
    mask: u32,
    ids: Ids,
}

impl Optional {
    fn push(&mut self, flag: Flag, id: Id) {
        self.mask |= flag.bits();
        self.ids.push(id);
    }

    fn add(&mut self, e: &mut Emitter<'_>, operands: &[(Flag, Option<Value>)]) -> Result<()> {
        for &(flag, value) in operands {
            if let Some(value) = value {
                self.push(flag, e.id(value)?);
            }
        }
        Ok(())
    }

    /// Adds an offset where Vulkan takes only a constant.
    fn add_offset(&mut self, e: &mut Emitter<'_>, offset: Option<Value>) -> Result<()> {
        if let Some(offset) = offset {
            self.push(Flag::CONST_OFFSET, e.fixed_offset(offset)?);
        }
        Ok(())
    }

    /// Adds what Vulkan's memory model needs of an access to a storage image. `coherence` is for a read or a write.
    fn add_sharing(&mut self, e: &mut Emitter<'_>, image: Value, coherence: Flag) -> Result<()> {
        let Some(load) = e.program.made_by::<Load>(image) else { return Ok(()) };
        let sharing = e.chain(load.place)?.root.sharing;
        if let Some(scope) = sharing.scope {
            self.push(coherence, e.scope(scope));
        }
        self.mask |= if sharing.is_ordered { Flag::NON_PRIVATE_TEXEL.bits() } else { 0 };
        self.mask |= if sharing.is_volatile { Flag::VOLATILE_TEXEL.bits() } else { 0 };
        Ok(())
    }

    fn words(mut self) -> Ids {
        if self.mask != 0 {
            self.ids.insert(0, self.mask);
        }
        self.ids
    }
}

instruction!(Sample, |e, form| {
    let p = e.program;
    let image = p.type_as::<SampledImage>(p.type_of(form.texture)).map(|texture| texture.image);
    let image = image.ok_or_else(|| e.ill_formed("expected a texture"))?;
    if e.image(image)?.dimension == Dimension::D3 && form.compare.is_some() {
        return Err(e.error("Vulkan cannot compare depths in a 3D texture"));
    }
    let mut optional = Optional::default();
    let levels = [
        (Flag::BIAS, form.bias),
        (Flag::LOD, form.lod),
        (Flag::GRAD, form.dx),
        (Flag::GRAD, form.dy),
    ];
    optional.add(e, &levels)?;
    optional.add_offset(e, form.offset)?;
    optional.add(e, &[(Flag::MIN_LOD, form.min_lod)])?;
    if form.min_lod.is_some() {
        e.out.require(Capability::MinLod);
    }
    let values: List<_> = [form.texture, form.coordinate].into_iter().chain(form.compare).collect();
    e.read_texel(opcodes::sample(form), &values, &optional.words())
});

instruction!(Gather, |e, form| {
    let mut optional = Optional::default();
    match form.offset.map(|offset| e.constant_offset(offset)).transpose()? {
        Some(Some(constant)) => optional.push(Flag::CONST_OFFSET, constant),
        _ => optional.add(e, &[(Flag::OFFSET, form.offset)])?,
    }
    if !form.offsets.is_empty() {
        let offsets = form.offsets.iter().map(|&offset| e.fixed_offset(offset));
        let offsets = offsets.collect::<Result<Ids>>()?;
        let pair = e.numeric(Scalar::I32.times(2));
        let ty = e.array(pair, &Length::Fixed(4), None)?;
        optional.push(Flag::CONST_OFFSETS, e.spec_composite(ty, &offsets));
    }
    if optional.mask & (Flag::OFFSET | Flag::CONST_OFFSETS).bits() != 0 {
        e.out.require(Capability::ImageGatherExtended);
    }
    let (op, choice) = match form.compare {
        Some(_) if form.component != 0 => return Err(e.error("Vulkan compares only red")),
        Some(depth) => (Code::ImageDrefGather, e.id(depth)?),
        None => (Code::ImageGather, e.literal(Literal::I32(form.component.into()))),
    };
    e.read_texel(op, &[form.texture, form.coordinate], &[&[choice], &optional.words()[..]].concat())
});

instruction!(QueryLod, |e, form| {
    e.out.require(Capability::ImageQuery);
    e.apply(Code::ImageQueryLod, &[form.texture, form.coordinate], &[])
});

instruction!(Fetch, |e, form| {
    let image = e.image(e.program.type_of(form.image))?;
    let mut optional = Optional::default();
    optional.add(e, &[(Flag::LOD, form.lod)])?;
    optional.add_offset(e, form.offset)?;
    optional.add(e, &[(Flag::SAMPLE, form.sample)])?;
    if image.storage == Some(Format::Unknown) {
        e.out.require(Capability::StorageImageReadWithoutFormat);
    }
    if image.dimension == Dimension::Subpass && e.header.stage != Stage::Fragment {
        return Err(e.error("only a fragment shader can read an input attachment"));
    }
    let is_texture = image.storage.is_none() && image.dimension != Dimension::Subpass;
    let op = if is_texture { Code::ImageFetch } else { Code::ImageRead };
    if image.storage.is_some() {
        optional.add_sharing(e, form.image, Flag::MAKE_TEXEL_VISIBLE)?;
    }
    e.read_texel(op, &[form.image, form.coordinate], &optional.words())
});

instruction!(Residency, |e, form| {
    let code = e.residencies.get(&form.texel).copied();
    code.ok_or_else(|| e.error("residency is known only of a texel that has just been read"))
});

instruction!(WriteTexel, |e, form| {
    if e.image(e.program.type_of(form.image))?.storage == Some(Format::Unknown) {
        e.out.require(Capability::StorageImageWriteWithoutFormat);
    }
    let mut optional = Optional::default();
    optional.add(e, &[(Flag::SAMPLE, form.sample)])?;
    optional.add_sharing(e, form.image, Flag::MAKE_TEXEL_AVAILABLE)?;
    let operands = e.ids(&[form.image, form.coordinate, form.texel])?;
    e.out.code.push(Code::ImageWrite, &operands, &optional.words());
    Ok(())
});

instruction!(TexelAtomic, |e, form| {
    let chain = e.chain(form.image)?;
    let ((image, image_type), coordinate) = (e.pointer(&chain, None)?, e.id(form.coordinate)?);
    let sample = if let Some(sample) = form.sample { e.id(sample)? } else { e.uint(0) };
    let texel = e.ty(e.result()?)?;
    let pointer = if chain.root.heap.is_some() {
        let ty = e.untyped_pointer(StorageClass::Image);
        e.out.value(Code::UntypedImageTexelPointerEXT, ty, &[image_type, image, coordinate, sample])
    } else {
        let ty = e.pointer_type(StorageClass::Image, texel);
        e.out.value(Code::ImageTexelPointer, ty, &[image, coordinate, sample])
    };
    e.mark_non_uniform(pointer, chain.non_uniform);
    let order = chain.root.sharing.order(form.order, e.widest_scope());
    e.atomic(form.op, pointer, order, form.value, form.comparator)
});

instruction!(Measure, |e, &Measure { extent, image, lod }| {
    e.out.require(Capability::ImageQuery);
    match (extent, lod) {
        (Extent::Size, Some(lod)) => e.apply(Code::ImageQuerySizeLod, &[image, lod], &[]),
        (Extent::Size, None) => e.apply(Code::ImageQuerySize, &[image], &[]),
        (Extent::Levels, _) => e.apply(Code::ImageQueryLevels, &[image], &[]),
        (Extent::Samples, _) => e.apply(Code::ImageQuerySamples, &[image], &[]),
    }
});

impl Emitter<'_> {
    /// Like `apply`, but with the sparse form of the instruction if the texel's residency is asked.
    fn read_texel(&mut self, op: Code, values: &[Value], rest: &[u32]) -> Result<Id> {
        let texel = self.inst.and_then(|inst| self.program.result(inst, 0)).map(|def| def.value());
        let sparse = opcodes::SPARSE.iter().find(|pair| pair.0 == op);
        let Some((texel, &(_, op))) =
            texel.filter(|texel| self.survey.sparse.contains(texel)).zip(sparse)
        else {
            return self.apply(op, values, rest);
        };
        self.out.require(Capability::SparseResidency);
        let parts = [self.numeric(Scalar::I32.times(1)), self.ty(self.result()?)?];
        let (ty, operands) =
            (self.out.ty(Code::TypeStruct, &parts), [&self.ids(values)?[..], rest].concat());
        let pair = self.out.value(op, ty, &operands);
        let code = self.extract(parts[0], pair, 0);
        self.residencies.insert(texel, code);
        Ok(self.extract(parts[1], pair, 1))
    }

    fn image(&self, ty: TypeId) -> Result<Image> {
        self.program.type_as(ty).copied().ok_or_else(|| self.ill_formed("expected an image"))
    }

    fn fixed_offset(&mut self, offset: Value) -> Result<Id> {
        self.constant_offset(offset)?
            .ok_or_else(|| self.error("Vulkan needs this texel offset to be a constant"))
    }

    /// An offset as a constant or a specialisation constant, if it is one.
    fn constant_offset(&mut self, offset: Value) -> Result<Option<Id>> {
        let (p, id) = (self.program, self.id(offset)?);
        if self.constants.has(id) {
            return Ok(Some(id));
        }
        let lanes =
            p.made_by::<Construct>(offset).map_or(std::slice::from_ref(&offset), |of| &of.parts);
        let specs: Option<Vec<_>> = lanes.iter().map(|&lane| Spec::of(p, lane)).collect();
        let Some(specs) = specs else { return Ok(None) };
        let lanes = specs.iter().map(|spec| self.spec(spec)).collect::<Result<Ids>>()?;
        let ty = self.ty(p.type_of(offset))?;
        Ok(Some(if let [lane] = lanes[..] { lane } else { self.spec_composite(ty, &lanes) }))
    }

    /// A composite of constants, some of which may be specialised.
    fn spec_composite(&mut self, ty: Id, parts: &[Id]) -> Id {
        if parts.iter().all(|&part| self.constants.has(part)) {
            return self.composite(ty, parts);
        }
        self.out.constant(Code::SpecConstantComposite, ty, parts)
    }
}
