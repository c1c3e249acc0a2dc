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

/// How many registers of each file a profile has.
fn registers(profile: Profile) -> [(File, &'static str, u32); 6] {
    let Limits { temporaries, constants, .. } = profile.limits();
    let (for_flow, inputs) = match profile {
        _ if profile.is_ps_2() => (0, 2),
        Profile::Ps3 => (16, 10),
        _ => (16, 16),
    };
    [
        (File::TEMP, "temporary registers", temporaries),
        (File::FLOATS, "constant registers", constants),
        (File::INTEGERS, "`i` registers", for_flow),
        (File::BOOLS, "`b` registers", for_flow),
        (File::INPUT, "input registers", inputs),
        (File::OUTPUT, "output registers", 12),
    ]
}

pub fn check(e: &Emitter, code: &[Instruction]) -> Result<()> {
    for (file, what, limit) in registers(e.profile) {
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
        e.fits(ends.chain(of_uniforms).max().unwrap_or(0), limit, what)?;
    }
    let slots = |is_counted: fn(&Instruction) -> bool| {
        code.iter().filter(|one| is_counted(one)).map(|one| one.slots).sum()
    };
    let limits = e.profile.limits();
    if e.profile.is_pixel() && limits.version == (2, 0) {
        e.fits(slots(|one| !one.is_texture()), limits.slots, "arithmetic slots")?;
        e.fits(slots(Instruction::is_texture), 32, "texture slots")?;
    } else {
        e.fits(slots(|_| true), limits.slots, "instruction slots")?;
    }
    if e.profile.is_vs_2() {
        let flow = code.iter().filter(|one| matches!(one.name, "if" | "else" | "rep")).count();
        e.fits(flow as u32, 16, "`if`, `else` and `rep` instructions")?;
    } else if e.profile.is_basic_ps_2() {
        e.fits(dependent_reads(code), 3, "levels of dependent reads")?;
    }
    match code.iter().find_map(|one| Some((one, broken_rule(e.profile, one)?))) {
        Some((one, rule)) => Err(e.ill_formed(&format!("a `{}` {rule}", one.name))),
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
    let &Instruction { name, destination, ref sources, slots, .. } = instruction;
    let has_two = |file| {
        let mut read =
            sources.iter().filter(|of| of.register.0 == file).map(|of| (of.register, of.relative));
        read.next().is_some_and(|first| read.any(|other| other != first))
    };
    let (to, is_ps_2) = (destination.filter(|_| slots > 0)?, profile.is_ps_2());
    let is_macro = matches!(name, "pow" | "nrm" | "sincos" | "lrp");
    let is_plain = |source: &Source| source.swizzle == UNSWIZZLED && !source.negate;
    let rules = [
        (has_two(File::FLOATS) && name != "sincos", "reads two constant registers"),
        (has_two(File::INPUT) || has_two(File::COORDINATE), "reads two input registers"),
        (
            !profile.is_model_3() && sources.iter().any(|of| of.absolute),
            "has a modifier that the profile lacks",
        ),
        (profile.is_vs_2() && to.saturate, "has a modifier that the profile lacks"),
        (
            (is_macro || instruction.is_texture()) && to.register.0 != File::TEMP,
            "needs a temporary register for its result",
        ),
        (
            (is_macro || name.starts_with("m3") || name.starts_with("m4"))
                && sources.iter().any(|of| of.register == to.register),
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
