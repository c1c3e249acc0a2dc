//! The registers of buffers, textures and samplers, and what the code does with each.

use crate::Options;
use crate::code::Subscript;
use crate::internal::*;
use nanoshade_reflect::Block as Members;
use rustc_hash::{FxHashMap, FxHashSet};

/// What each buffer holds.
pub type Blocks = std::collections::BTreeMap<Var, Members>;

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Sampler,
    Image(Image),
    /// A structured buffer, with its stride, or a raw one.
    Words(Option<u32>),
    Constants,
    /// A `tbuffer`: a typed buffer that holds what a constant buffer would.
    TextureConstants,
}

impl Kind {
    pub fn has_constants(self) -> bool {
        matches!(self, Kind::Constants | Kind::TextureConstants)
    }
}

/// A resource that the shader uses, or one half of a texture with its sampler.
pub struct Bound<'a> {
    pub var: Var,
    pub name: &'a str,
    pub kind: Kind,
    pub file: File,
    pub first: u32,
    /// `None` for an array with no length.
    pub count: Option<u32>,
    pub space: u32,
    /// In shader model 5.1, its number among the ranges of its file.
    pub range: Option<u32>,
    pub is_ordered: bool,
    is_non_uniform: bool,
    /// Whether the source chose its register.
    pub is_placed: bool,
    is_coherent: bool,
    texels: Option<Texels>,
    /// The kind of its counter, if the code uses one.
    pub counter: Option<Role>,
    pub members: Option<&'a Members>,
    pub usage: Usage,
}

/// What the code does with a resource.
#[derive(Default)]
pub struct Usage {
    /// The elements of an array that it names.
    elements: FxHashSet<u32>,
    /// Whether a sampler compares depths, once that is known.
    pub compares: Option<bool>,
    /// The words of a constant buffer that it names, and the first vector that it indexes from.
    pub words: FxHashSet<u32>,
    pub indexed_from: Option<u32>,
    /// Whether it reads a texel.
    pub is_fetched: bool,
    /// Whether it chooses an element of an array at run time.
    is_chosen: bool,
    /// Whether it steps a buffer's counter down.
    pub is_consumed: bool,
}

/// In the order that fxc lists them.
pub struct Resources<'a> {
    pub all: Vec<Bound<'a>>,
    positions: FxHashMap<(Var, File), usize>,
    /// The buffer of each counter.
    pub counted: FxHashMap<Var, Var>,
}

const FILES: [File; 4] = [File::SAMPLER, File::RESOURCE, File::UAV, File::CONSTANTS];
const VECTORS: u32 = 4096;
/// The type of a result whose components are taken as they are.
pub const MIXED: u32 = 6;

fn slots(file: File) -> (u32, &'static str) {
    match file {
        File::SAMPLER => (16, "samplers"),
        File::RESOURCE => (128, "textures and read-only buffers"),
        File::UAV => (64, "writable textures and buffers"),
        _ => (14, "constant buffers"),
    }
}

fn claim(p: &dyn Program, var: Var) -> Option<Claim> {
    Claim::first(qualifiers_of(p, var)?)
}

/// The file of a variable's registers of some class, and what they hold.
fn kind(p: &dyn Program, var: Var, class: RegisterClass) -> Option<(File, Kind)> {
    let file = match class {
        RegisterClass::S => return Some((File::SAMPLER, Kind::Sampler)),
        RegisterClass::B => return Some((File::CONSTANTS, Kind::Constants)),
        RegisterClass::T => File::RESOURCE,
        RegisterClass::U => File::UAV,
        RegisterClass::Floats | RegisterClass::Integers | RegisterClass::Bools => return None,
    };
    let ty = p.innermost(p.type_at(var));
    Some((
        file,
        match p.variable_as::<Buffer>(var) {
            Some(buffer) if buffer.is_texture_buffer() => Kind::TextureConstants,
            Some(buffer) => Kind::Words(buffer.stride()),
            None => Kind::Image(
                *p.type_as(p.type_as::<SampledImage>(ty).map_or(ty, |pair| pair.image))?,
            ),
        },
    ))
}

impl<'a> Resources<'a> {
    pub fn of(
        p: &'a dyn Program,
        header: &Header,
        options: &Options,
        blocks: &'a Blocks,
    ) -> Result<Self> {
        let mut named = FxHashSet::default();
        p.walk(p.function(p.entry()).body, &mut |inst| {
            p.op(inst).visit(&mut |id| named.extend(id.var()))
        });
        let claims = p.globals().iter().filter_map(|&var| Some((var, claim(p, var)?)));
        let counters =
            claims.clone().filter(|(var, claim)| claim.role.counts() && named.contains(var));
        let counters: FxHashMap<_, _> =
            counters.map(|(var, claim)| (claim.group, (var, claim.role))).collect();
        let counter = |var| {
            claim(p, var)
                .filter(|claim| claim.role == Role::Own)
                .and_then(|claim| counters.get(&claim.group))
        };
        let counted: FxHashMap<_, _> =
            claims.filter_map(|(var, _)| Some((counter(var)?.0, var))).collect();
        let mut all = Vec::new();
        for &var in p.globals().iter().filter(|&&var| {
            named.contains(&var) && !counted.contains_key(&var) || counter(var).is_some()
        }) {
            for class in register_classes(p, var) {
                let mut bound = Bound::new(p, var, class, blocks.get(&var))?;
                bound.counter = counter(var).map(|&(_, role)| role);
                if let (Some(block), Kind::Constants, false) =
                    (bound.members, bound.kind, header.hlsl)
                {
                    bound.name = &block.name;
                }
                all.push(bound);
            }
        }
        all.sort_by_key(|bound| {
            (FILES.iter().position(|&file| file == bound.file), bound.space, bound.first)
        });
        for file in all
            .chunk_by_mut(|one, next| one.file == next.file)
            .filter(|_| options.model >= Model::Sm51)
        {
            (0..).zip(file).for_each(|(range, bound)| bound.range = Some(range));
        }
        all.iter().try_for_each(|bound| bound.check(p, options))?;
        let positions =
            all.iter().enumerate().map(|(at, bound)| ((bound.var, bound.file), at)).collect();
        Ok(Self { all, positions, counted })
    }

    fn find(&mut self, var: Var, file: File) -> Option<&mut Bound<'a>> {
        Some(&mut self.all[*self.positions.get(&(var, file))?])
    }

    fn view(&self, var: Var) -> Option<&Bound<'a>> {
        [File::RESOURCE, File::UAV]
            .iter()
            .find_map(|&file| Some(&self.all[*self.positions.get(&(var, file))?]))
    }

    pub fn image(&self, var: Var) -> Option<Image> {
        if let Kind::Image(image) = self.view(var)?.kind { Some(image) } else { None }
    }

    /// What the code does with a buffer or a texture.
    pub fn usage(&mut self, var: Var) -> Option<&mut Usage> {
        let mut files = [File::CONSTANTS, File::RESOURCE, File::UAV].into_iter();
        let position = files.find_map(|file| self.positions.get(&(var, file)))?;
        Some(&mut self.all[*position].usage)
    }

    pub fn note_read(&mut self, var: Var, Index { base, plus }: Index, lanes: &[u8]) {
        let Some(usage) = self.usage(var) else { return };
        match plus {
            Some(_) => usage.indexed_from = Some(base.min(usage.indexed_from.unwrap_or(base))),
            None => usage.words.extend(
                lanes.iter().map(|&lane| base.saturating_mul(4).saturating_add(lane.into())),
            ),
        }
    }

    pub fn note_sampler(&mut self, var: Var, compares: bool) -> std::result::Result<(), String> {
        let Some(bound) = self.find(var, File::SAMPLER) else { return Ok(()) };
        let refusal = format!("`{}` cannot both compare depths and filter on Direct3D", bound.name);
        nanopass::ensure(*bound.usage.compares.get_or_insert(compares) == compares, &refusal)
    }

    pub fn declarations(&self) -> Vec<Instruction> {
        let in_order = [File::CONSTANTS, File::SAMPLER, File::RESOURCE, File::UAV]
            .into_iter()
            .flat_map(|file| self.all.iter().filter(move |bound| bound.file == file));
        in_order.flat_map(Bound::declarations).collect()
    }
}

/// An image's number in a declaration, and in the definitions.
pub fn dimension(image: Image) -> (u32, u32) {
    match (image.dimension, image.arrayed, image.multisampled) {
        (Dimension::Buffer, ..) => (1, 1),
        (Dimension::D1, false, _) => (2, 2),
        (Dimension::D1, true, _) => (7, 3),
        (Dimension::D2 | Dimension::Subpass, false, false) => (3, 4),
        (Dimension::D2 | Dimension::Subpass, true, false) => (8, 5),
        (Dimension::D2 | Dimension::Subpass, false, true) => (4, 6),
        (Dimension::D2 | Dimension::Subpass, true, true) => (9, 7),
        (Dimension::D3, ..) => (5, 8),
        (Dimension::Cube, false, _) => (6, 9),
        (Dimension::Cube, true, _) => (10, 10),
    }
}

/// The range of a format's floats, if it stores them as integers.
fn normalized(format: Format) -> Option<Normalized> {
    use Format::*;
    match format {
        Rgba16 | Rgb10A2 | Rgba8 | Rg16 | Rg8 | R16 | R8 => Some(Normalized::Unorm),
        Rgba16Snorm | Rgba8Snorm | Rg16Snorm | Rg8Snorm | R16Snorm | R8Snorm => {
            Some(Normalized::Snorm)
        }
        _ => None,
    }
}

impl<'a> Bound<'a> {
    fn new(
        p: &'a dyn Program,
        var: Var,
        class: RegisterClass,
        members: Option<&'a Members>,
    ) -> Result<Self> {
        let name = &**p.name(var);
        let count =
            p.type_as::<Descriptors>(p.type_at(var)).map_or(Some(1), |array| array.length.count());
        let qualifiers = qualifiers_of(p, var);
        let has = |said| qualifiers.is_some_and(|all| all.contains(&said));
        let first = qualifiers.into_iter().flatten().find_map(|said| match *said {
            Qualifier::Register(given, first) if given == class => Some(first),
            _ => None,
        });
        let Some(((file, kind), first)) = kind(p, var, class).zip(first) else {
            return Err(Diagnostic::error(
                p.declared_at(var),
                format!("`{name}` has no `{}` register", class.letter()),
            ));
        };
        Ok(Self {
            var,
            name,
            kind,
            file,
            first,
            count,
            space: space_of(p, var),
            range: None,
            is_ordered: has(Qualifier::Ordered),
            is_non_uniform: has(Qualifier::NonUniform),
            is_placed: claim(p, var).is_some_and(|claim| claim.wish.is_some()),
            counter: None,
            is_coherent: has(Qualifier::Coherent),
            texels: claim(p, var).and_then(|claim| claim.texels),
            members,
            usage: Usage::default(),
        })
    }

    /// The name and number of what the texels of its image are.
    pub fn texel(&self, image: Image) -> u32 {
        let declared = self.texels.and_then(|texels| texels.normalized);
        match (image.scalar, declared.or(image.storage.and_then(normalized))) {
            (Scalar::I32, _) => 3,
            (Scalar::U32, _) => 4,
            (_, Some(Normalized::Unorm)) => 1,
            (_, Some(Normalized::Snorm)) => 2,
            (_, None) => 5,
        }
    }

    /// How many components a texel has, if it is an image.
    pub fn lanes(&self) -> Option<u8> {
        let Kind::Image(image) = self.kind else { return None };
        Some(
            self.texels
                .map(|texels| texels.lanes)
                .or(image.storage.and_then(Format::lanes))
                .unwrap_or(4),
        )
    }

    /// How many samples a texel has, if the source says.
    pub fn samples(&self) -> Option<u32> {
        self.texels?.samples
    }

    /// Whether a writable image's texels are one number of 32 bits, which any device can read.
    pub fn has_word_texels(&self) -> bool {
        use Format::{R32f, R32i, R32ui};
        matches!(self.kind, Kind::Image(Image { storage: Some(R32f | R32i | R32ui), .. }))
    }

    /// The bytes of a constant buffer, in whole vectors.
    pub fn size(&self) -> u32 {
        self.members.map_or(0, |block| block.size).next_multiple_of(16)
    }

    /// Its highest register.
    pub fn last(&self) -> u32 {
        self.count.map_or(u32::MAX, |count| self.first.saturating_add(count.saturating_sub(1)))
    }

    fn check(&self, p: &dyn Program, options: &Options) -> Result<()> {
        let ((limit, class), name, end) =
            (slots(self.file), self.name, self.last().saturating_add(1));
        let is_old = options.model < Model::Sm5;
        let refusal = match self.kind {
            _ if self.count.is_none() && self.range.is_none() => {
                format!("`{name}` needs a length before shader model 5.1")
            }
            _ if self.is_ordered && p.stage() != Stage::Fragment => {
                format!("`{name}` is ordered by the rasteriser, so only a pixel shader can use it")
            }
            _ if end > limit && self.range.is_none() => {
                format!("`{name}` needs {end} registers for {class}, and the limit is {limit}")
            }
            Kind::Constants if self.size() / 16 > VECTORS => {
                format!("`{name}` has {} vectors, and the limit is {VECTORS}", self.size() / 16)
            }
            Kind::Image(Image { dimension: Dimension::Subpass, .. }) => {
                format!("`{name}` is an input attachment, which Direct3D lacks")
            }
            Kind::Image(Image { storage: Some(_), multisampled, dimension, .. })
                if multisampled || dimension == Dimension::Cube =>
            {
                format!("Direct3D has no writable texture of the shape of `{name}`")
            }
            Kind::Image(Image { dimension: Dimension::Cube, arrayed: true, .. })
                if options.model == Model::Sm4 =>
            {
                format!("`{name}` is an array of cubes, which needs shader model 4.1")
            }
            Kind::Image(Image { multisampled: true, .. })
                if options.model == Model::Sm4 && self.samples().is_none() =>
            {
                format!(
                    "`{name}` does not declare its number of samples, which needs shader model 4.1"
                )
            }
            _ if self.file != File::UAV => return Ok(()),
            // Both of its phases would run the same code, and each write.
            _ if p.stage() == Stage::TessControl && patch_phase(p).is_none() => {
                format!("the writable `{name}` is not supported in this hull shader")
            }
            Kind::Words(_) if p.stage() == Stage::Compute && end == 1 => return Ok(()),
            _ if is_old => format!("the writable `{name}` needs shader model 5"),
            _ => return Ok(()),
        };
        Err(Diagnostic::error(p.declared_at(self.var), refusal))
    }

    /// Shader model 5.1 declares the whole range. Those before it declare each register that is used.
    fn declarations(&self) -> Vec<Instruction> {
        let Some(range) = self.range else {
            let used = (0..self.count.unwrap_or(0)).filter(|at| self.usage.elements.contains(at));
            return used
                .map(|at| self.declaration(Operand::new(self.file, &[self.first + at])))
                .collect();
        };
        let operand = Operand::new(self.file, &[range, self.first, self.last()]);
        let mut declaration = self.declaration(operand.with(Selection::Swizzle([0, 1, 2, 3])));
        declaration.trailer.push(self.space);
        vec![declaration]
    }

    fn declaration(&self, mut operand: Operand) -> Instruction {
        let is_uav = self.file == File::UAV;
        let flag = u32::from(is_uav && self.is_coherent) << 16
            | u32::from(is_uav && self.is_ordered) << 17;
        let view = if is_uav { "dcl_uav" } else { "dcl_resource" };
        match self.kind {
            Kind::Sampler => {
                let compares = u32::from(self.usage.compares == Some(true));
                Instruction::new("dcl_sampler", 90 | compares << 11, [operand])
            }
            Kind::Constants => {
                let named = self.usage.words.iter().max().map_or(1, |word| word / 4 + 1);
                let vectors =
                    self.usage.indexed_from.map_or(named, |_| named.max(self.size() / 16));
                let is_indexed = self.usage.indexed_from.is_some() || self.usage.is_chosen;
                let size = self.range.map(|_| vectors);
                operand.indices.extend(size.is_none().then_some(Subscript(vectors, None)));
                let operand = operand.with(Selection::Swizzle([0, 1, 2, 3]));
                Instruction::new("dcl_constantbuffer", 89 | u32::from(is_indexed) << 11, [operand])
                    .followed_by(size.as_slice())
            }
            Kind::TextureConstants => {
                Instruction::new(view, 88 | 1 << 11, [operand]).followed_by(&[MIXED * 0x1111])
            }
            Kind::Words(None) => {
                Instruction::new(view, if is_uav { 157 } else { 161 } | flag, [operand])
            }
            Kind::Words(Some(stride)) => {
                let opcode = if is_uav { 158 } else { 162 };
                let keeps_order = u32::from(self.counter == Some(Role::Counter)) << 23;
                Instruction::new(view, opcode | flag | keeps_order, [operand])
                    .followed_by(&[stride])
            }
            Kind::Image(image) => {
                let ((number, _), code) = (dimension(image), self.texel(image));
                let (opcode, samples) =
                    (if is_uav { 156 } else { 88 }, self.samples().unwrap_or(0));
                Instruction::new(view, opcode | number << 11 | samples << 16 | flag, [operand])
                    .followed_by(&[code * 0x1111])
            }
        }
    }
}

impl Emitter<'_> {
    /// The register of a resource, or of one of an array of them.
    pub(crate) fn resource(&mut self, var: Var, indices: &[Index], file: File) -> Result<Operand> {
        let index = indices.first().copied().unwrap_or(Index { base: 0, plus: None });
        let (name, Subscript(base, plus)) = (self.p.name(var), self.subscript(index)?);
        let is_within = |bound: &&mut Bound| plus.is_some() || base <= bound.last() - bound.first;
        let Some(bound) = self.resources.find(var, file).filter(is_within) else {
            return Err(
                self.error(format!("the index {} is past the end of `{name}`", base as i32))
            );
        };
        bound.usage.elements.insert(base);
        bound.usage.is_chosen |= plus.is_some();
        let mut operand = Operand::new(file, bound.range.as_slice());
        operand.is_non_uniform = bound.is_non_uniform && plus.is_some();
        operand.indices.push(Subscript(bound.first.wrapping_add(base), plus));
        Ok(operand)
    }

    /// The register of a texture or a storage buffer, writable or not.
    pub(crate) fn view(&mut self, var: Var, indices: &[Index]) -> Result<Operand> {
        let file =
            self.resources.view(var).ok_or_else(|| self.ill_formed("expected a resource"))?.file;
        self.resource(var, indices, file)
    }
}
