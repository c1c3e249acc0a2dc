//! Checks finished code against its profile. None of the judges that run without Windows does.

use crate::code::UNSWIZZLED;
use crate::internal::*;

pub fn fits(profile: Profile, span: Span, count: u32, limit: u32, what: &str) -> Result<()> {
    let refusal = || {
        Diagnostic::error(
            span,
            format!("the shader needs {count} {what}, and the limit in {profile} is {limit}"),
        )
    };
    if count <= limit { Ok(()) } else { Err(refusal()) }
}

/// How many registers of a file each profile has.
#[rustfmt::skip]
const REGISTERS: [(File, &str, [u32; 4]); 6] = [
    //                                     vs_2_0 vs_3_0 ps_2_0 ps_3_0
    (File::TEMP,     "temporary registers", [12,    32,    12,    32]),
    (File::FLOATS,   "constant registers",  [256,   256,   32,    224]),
    (File::INTEGERS, "`i` registers",       [16,    16,    0,     16]),
    (File::BOOLS,    "`b` registers",       [16,    16,    0,     16]),
    (File::INPUT,    "input registers",     [16,    16,    2,     10]),
    (File::OUTPUT,   "output registers",    [0,     12,    0,     0]),
];

/// The slots of all instructions, and of those for textures.
pub fn slots(code: &[Instruction]) -> (u32, u32) {
    let of = |is_counted: fn(&Instruction) -> bool| {
        code.iter().filter(|one| is_counted(one)).map(|one| one.slots).sum()
    };
    (of(|_| true), of(Instruction::is_texture))
}

pub fn check(e: &Emitter, code: &[Instruction]) -> Result<()> {
    for (file, what, limits) in REGISTERS {
        let named = code.iter().flat_map(|one| {
            one.sources.iter().map(|of| of.register).chain(one.destination.map(|of| of.register))
        });
        let ends = named
            .filter(|register| register.0 == file)
            .map(|register| register.1.saturating_add(1));
        let of_uniforms = e
            .uniforms
            .used()
            .filter(|uniform| uniform.file == file)
            .map(|uniform| uniform.registers.end);
        e.fits(ends.chain(of_uniforms).max().unwrap_or(0), limits[e.profile as usize], what)?;
    }
    let (all, for_textures) = slots(code);
    match e.profile {
        Profile::Vs2 => {
            let flow =
                code.iter().filter(|one| matches!(&*one.name, "if" | "else" | "rep")).count();
            e.fits(all, 256, "instruction slots")?;
            e.fits(flow as u32, 16, "`if`, `else` and `rep` instructions")?;
        }
        Profile::Ps2 => {
            e.fits(all - for_textures, 64, "arithmetic slots")?;
            e.fits(for_textures, 32, "texture slots")?;
            e.fits(dependent_reads(code), 3, "levels of dependent reads")?;
        }
        Profile::Vs3 | Profile::Ps3 => e.fits(all, 32_768, "instruction slots")?,
    }
    match code.iter().find_map(|one| Some((one, broken_rule(e.profile, one)?))) {
        Some((one, rule)) => Err(e.ill_formed(&format!("`{one}` {rule}"))),
        None => Ok(()),
    }
}

/// A read depends on what its coordinate's register holds, and on what its result replaces.
fn dependent_reads(code: &[Instruction]) -> u32 {
    let (mut levels, mut deepest) = (FxHashMap::<Register, [Option<u32>; 4]>::default(), 0);
    for (instruction, to) in
        code.iter().filter(|one| one.slots > 0).filter_map(|one| Some((one, one.destination?)))
    {
        let of = |register, components: [u8; 4]| {
            components.map(|at| levels.get(&register)?[usize::from(at)])
        };
        let read = instruction
            .sources
            .iter()
            .flat_map(|source| of(source.register, source.swizzle))
            .max()
            .flatten();
        let level = if instruction.is_texture() {
            of(to.register, UNSWIZZLED)
                .into_iter()
                .chain([read])
                .max()
                .flatten()
                .map_or(0, |level| level + 1)
        } else {
            read.unwrap_or(0)
        };
        deepest = deepest.max(level);
        if instruction.name != "texkill" {
            let components = levels.entry(to.register).or_default().iter_mut().zip(0..);
            components
                .filter(|(_, at)| to.mask >> at & 1 == 1)
                .for_each(|(old, _)| *old = Some(level));
        }
    }
    deepest
}

/// What the passes should have prevented.
fn broken_rule(profile: Profile, instruction: &Instruction) -> Option<&'static str> {
    let Instruction { name, destination, sources, slots, .. } = instruction;
    let has_two = |file| {
        let mut read =
            sources.iter().filter(|of| of.register.0 == file).map(|of| (of.register, of.relative));
        read.next().is_some_and(|first| read.any(|other| other != first))
    };
    let (to, is_ps_2) = (destination.filter(|_| *slots > 0)?, profile == Profile::Ps2);
    let is_macro = matches!(&**name, "pow" | "nrm" | "sincos");
    let is_plain = |source: &Source| source.swizzle == UNSWIZZLED && !source.negate;
    let rules = [
        (has_two(File::FLOATS) && name != "sincos", "reads two constant registers"),
        (has_two(File::INPUT) || has_two(File::COORDINATE), "reads two input registers"),
        (
            !profile.is_model_3() && sources.iter().any(|of| of.absolute),
            "has a modifier that the profile lacks",
        ),
        (profile == Profile::Vs2 && to.saturate, "has a modifier that the profile lacks"),
        (
            (is_macro || instruction.is_texture()) && to.register.0 != File::TEMP,
            "needs a temporary register for its result",
        ),
        (
            is_macro && sources.iter().any(|of| of.register == to.register),
            "overwrites an operand too early",
        ),
        (
            is_ps_2 && instruction.is_texture() && !(to.mask == 15 && sources.iter().all(is_plain)),
            "has a mask or a swizzle",
        ),
        (
            is_ps_2
                && to.register.0 != File::TEMP
                && !(name == "mov" && to.mask == 15 && !to.saturate),
            "is no plain move to an output",
        ),
    ];
    rules.into_iter().find(|rule| rule.0).map(|rule| rule.1)
}
