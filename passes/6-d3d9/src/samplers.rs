//! Samplers, their registers, and the instructions that read them.
//!
//! A sampler of Direct3D 9 has its texture, so each pair of a separate sampler and texture becomes
//! one, called `sampler+texture`. With an array of textures, it is an array.

use crate::code::UNSWIZZLED;
use crate::internal::*;
use crate::operands::Wanted;
use crate::uniforms::{lowest_free, overlap};
use indexmap::IndexMap;
use nanoshade_bytecode::origin;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// One declaration, which may be an array.
pub struct Entry {
    var: Var,
    pub wish: Option<u32>,
    pub name: String,
    pub length: u32,
    /// The components of a texel, if its texture is declared apart.
    pub texel_lanes: Option<u8>,
    /// The shape of each element that is used.
    pub shapes: BTreeMap<u32, Dimension>,
    pub registers: Range<u32>,
}

/// The declaration of a sampler, and if its texture is separate, that and the element of the sampler.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(std::result::Result<u32, Var>, Option<(Var, u32)>);

pub struct Samplers(IndexMap<Key, Entry>);

fn claim_of(p: &dyn Program, var: Var) -> Option<Claim> {
    Claim::first(&p.variable_as::<Resource>(var)?.qualifiers)
}

/// The sampler's variable, its key and its element, if no index is computed.
fn identify(p: &dyn Program, texture: Value) -> Option<(Var, Key, u32)> {
    let element = |part| match origin(p, texture, part)? {
        (var, indices) if indices.is_empty() => Some((var, 0)),
        (var, indices) => indices[0].plus.is_none().then_some((var, indices[0].base)),
    };
    let (sampler, image) = (element(|pair| pair.sampler)?, element(|pair| pair.image)?);
    let (var, claim) = (sampler.0, claim_of(p, sampler.0));
    let (group, own) = (
        claim.map(|claim| claim.group).ok_or(var),
        claim.map_or(0, |claim| claim.first).saturating_add(sampler.1),
    );
    Some(if image.0 == var {
        (var, Key(group, None), own)
    } else {
        (var, Key(group, Some((image.0, own))), image.1)
    })
}

impl Entry {
    fn new(p: &dyn Program, var: Var, Key(_, texture): Key) -> Self {
        let length =
            |var| p.type_as::<Descriptors>(p.type_at(var)).and_then(|array| array.length.count());
        let mut name = p.name(var).split(['[', '.']).next().unwrap_or_default().to_owned();
        let (mut count, mut wish) = (
            claim_of(p, var).map(|claim| claim.size).or(length(var)),
            claim_of(p, var).and_then(|claim| claim.wish),
        );
        if let Some((texture, element)) = texture {
            name.extend((element > 0).then(|| format!("[{element}]")));
            name += &format!("+{}", p.name(texture));
            (count, wish) = (length(texture), wish.map(|first| first.saturating_add(element)));
        }
        Self {
            var,
            name,
            wish,
            length: count.unwrap_or(1),
            texel_lanes: texture.map(|(var, _)| {
                claim_of(p, var).and_then(|claim| claim.texels).map_or(4, |texels| texels.lanes)
            }),
            shapes: BTreeMap::new(),
            registers: 0..0,
        }
    }
}

impl Samplers {
    pub fn of(p: &dyn Program, profile: Profile) -> Result<Self> {
        let (mut samples, mut all) = (Vec::new(), IndexMap::new());
        p.walk(p.function(p.entry()).body, &mut |inst| {
            samples.extend(p.op(inst).to::<Sample>().map(|of| (inst, of.texture)))
        });
        for (inst, texture) in samples {
            let refusal = |message: &str| Diagnostic::error(p.span(inst), message);
            let (var, key, element) = identify(p, texture)
                .ok_or(refusal("Direct3D 9 needs a constant index into samplers"))?;
            let image = p
                .type_as::<SampledImage>(p.type_of(texture))
                .and_then(|pair| p.type_as::<Image>(pair.image));
            let shape = image
                .filter(|image| !image.arrayed && image.scalar == Scalar::F32)
                .map(|image| image.dimension);
            let shape = shape
                .ok_or(refusal("textures of integers, and arrayed ones, need shader model 4"))?;
            let entry: &mut Entry = all.entry(key).or_insert_with(|| Entry::new(p, var, key));
            if element >= entry.length {
                return Err(refusal(&format!("`{}` is indexed past its end", entry.name)));
            }
            let known = entry.shapes.entry(element).or_insert(shape);
            *known = match (*known, shape) {
                // A texture of one row is declared as one of two dimensions anyway.
                (Dimension::D1, Dimension::D2) | (Dimension::D2, Dimension::D1) => Dimension::D2,
                (known, _) if known == shape => shape,
                _ => {
                    let name = &entry.name;
                    return Err(refusal(&format!("`{name}` samples textures of different shapes")));
                }
            };
            entry.registers.end = entry.registers.end.max(element + 1);
        }
        let mut samplers = Self(all);
        samplers.place(p, profile).map(|()| samplers)
    }

    /// Those that the source places come first, and then the others from the longest down.
    fn place(&mut self, p: &dyn Program, profile: Profile) -> Result<()> {
        let limit = if profile.is_pixel() { 16 } else { 4 };
        let needed =
            self.0.values().fold(0, |sum: u32, entry| sum.saturating_add(entry.registers.end));
        crate::limits::fits(profile, p.function(p.entry()).span, needed, limit, "samplers")?;
        let wish = |var| {
            claim_of(p, var)
                .filter(|claim| claim.class == RegisterClass::S)
                .and_then(|claim| Some((claim.wish?, claim.size)))
        };
        let reserved =
            p.globals().iter().filter_map(|&var| wish(var)).filter(|&(first, _)| first < limit);
        let reserved =
            reserved.flat_map(|(first, size)| first..first.saturating_add(size).min(limit));
        let mut taken: Vec<_> = reserved
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .map(|at| at..at + 1)
            .collect();
        self.0.sort_by_cached_key(|key, entry| {
            (
                entry.wish.is_none(),
                Reverse(entry.registers.end),
                key.1.is_none(),
                p.declared_at(entry.var),
            )
        });
        let mut placed = Vec::new();
        for entry in self.0.values_mut() {
            let (count, span) = (entry.registers.end, p.declared_at(entry.var));
            let from = |first: u32| first..first.saturating_add(count);
            // In GLSL a binding of set 0 is its register, if that is free.
            let binding = p
                .variable_as::<Resource>(entry.var)
                .filter(|of| of.binding.set == 0 && of.qualifiers.is_empty());
            let preferred = binding
                .map(|of| from(of.binding.binding))
                .filter(|own| own.end <= limit && !taken.iter().any(|other| overlap(own, other)));
            if entry.wish.is_none() && claim_of(p, entry.var).is_some_and(|claim| claim.needs_wish)
            {
                return Err(Diagnostic::error(
                    span,
                    format!("`{}` is placed by hand, so it needs a `s` register", entry.name),
                ));
            }
            entry.registers =
                entry.wish.map(from).or(preferred).unwrap_or_else(|| lowest_free(&taken, count));
            crate::limits::fits(profile, span, entry.registers.end, limit, "samplers")?;
            if placed.iter().any(|other| overlap(other, &entry.registers)) {
                return Err(Diagnostic::error(
                    span,
                    format!("`{}` is in a `s` register that is already used", entry.name),
                ));
            }
            [&mut taken, &mut placed]
                .into_iter()
                .for_each(|ranges| ranges.push(entry.registers.clone()));
        }
        self.0.sort_by_key(|_, entry| entry.registers.start);
        Ok(())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.0.values()
    }

    /// For each register: the variable and the element of its texture, and those of its sampler.
    pub fn sources(&self) -> impl Iterator<Item = (u32, [(Var, u32); 2])> {
        self.0.iter().flat_map(|(&Key(_, separate), entry)| {
            entry.shapes.keys().map(move |&element| {
                let (texture, sampler) = separate.unwrap_or((entry.var, element));
                (entry.registers.start + element, [(texture, element), (entry.var, sampler)])
            })
        })
    }

    pub fn declarations(&self) -> Vec<Instruction> {
        let declare = |first: u32, (element, shape): (&u32, &Dimension)| {
            let number = match shape {
                Dimension::Cube => 3,
                Dimension::D3 => 4,
                _ => 2,
            };
            Instruction::declaration(number << 27, Register(File::SAMPLER, first + element))
        };
        self.entries()
            .flat_map(|entry| entry.shapes.iter().map(|used| declare(entry.registers.start, used)))
            .collect()
    }
}

instruction!(Sample, |e, sample| {
    let &Sample { texture, coordinate, compare, bias, lod, dx, dy, offset, min_lod, projective } =
        sample;
    let is_shadow = compare.is_some() && e.profile.is_level_9() && e.p.lanes(coordinate) == 2;
    let (name, opcode, slots) = match (bias, lod, dx) {
        _ if projective => return Err(e.ill_formed("a sample is still projective")),
        (None, None, None) if is_shadow && offset.or(min_lod).is_none() => ("texld", 66, 1),
        _ if compare.or(offset).or(min_lod).is_some() => {
            return Err(e.error(
                "a sample with a comparison, an offset or a least level needs shader model 4",
            ));
        }
        (_, Some(_), _) => ("texldl", 95, 2),
        _ if !e.profile.is_pixel() => {
            return Err(e.error("a vertex shader of Direct3D 9 can only sample at a given level"));
        }
        (Some(_), ..) => ("texldb", 66 | 2 << 16, if e.profile.is_model_3() { 6 } else { 1 }),
        (.., Some(_)) => ("texldd", 93, 3),
        _ => ("texld", 66, 1),
    };
    let in_order = |value| (Modified::from(value), Some(&UNSWIZZLED[..e.p.lanes(value).into()]));
    let wanted: Vec<_> = [coordinate].into_iter().chain(dx).chain(dy).map(in_order).collect();
    let (destination, mut sources) = (e.target()?.0, e.sources(&wanted)?);
    if let Some(extra) = bias.or(lod) {
        let (source, components) = e.read(extra)?;
        if source.register != sources[0].register {
            return Err(e.ill_formed("a level is not beside its coordinate"));
        }
        sources[0].swizzle[3] = components[0];
    }
    // A pixel shader of model 2 has no swizzles here. A lone scalar was also copied to `y`.
    if e.profile.is_ps_2() {
        let is_lone = |(source, wanted): &(&mut Source, &Wanted)| {
            e.p.lanes(wanted.0.value) == 1 && source.swizzle[..3] == [0; 3]
        };
        sources
            .iter_mut()
            .zip(&wanted)
            .filter(is_lone)
            .for_each(|(source, _)| source.swizzle = UNSWIZZLED);
    }
    if sample.is_implicit() {
        e.allow_gradient(&sources[0])?;
    }
    let found = identify(e.p, texture)
        .and_then(|(_, key, element)| Some(e.samplers.0.get(&key)?.registers.start + element));
    sources.insert(
        1,
        Register(File::SAMPLER, found.ok_or_else(|| e.ill_formed("a sampler has no register"))?)
            .into(),
    );
    // A comparison gives one number, and `texld` must write a whole register.
    let whole = if is_shadow { e.spare_register().into() } else { destination };
    e.push(Instruction::new(name, opcode, slots).to(whole).of(sources));
    if is_shadow {
        let result = Source { swizzle: [0; 4], ..whole.register.into() };
        e.push(Instruction::new("mov", 1, 1).to(destination).of([result]));
    }
    Ok(())
});
