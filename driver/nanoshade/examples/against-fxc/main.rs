//! Compares nanoshade's DXBC with fxc's, in folders that keep fxc's bytecode beside its source.
//!
//!     against-fxc [--each] [--keep FOLDER] FOLDER...
//!
//! It prints a line of totals for each folder, and one for each shader that does not compile, is over
//! 1.15 times as long as fxc's, or has another interface. `--each` lists every shader, and `--keep`
//! writes both compilers' bytecode and our assembly.

mod container;
mod pairs;

use container::Container;
use nanoshade::{Language, Options, compile_file, in_parallel};
use pairs::Pair;
use std::error::Error;
use std::path::{Path, PathBuf};

/// How many times fxc's instructions one shader may have before it is listed.
const TOO_LONG: f64 = 1.15;

#[derive(Default)]
struct Totals {
    shaders: usize,
    refused: usize,
    too_long: usize,
    unlike: usize,
    /// Ours, and then fxc's.
    instructions: [u32; 2],
    temps: [u32; 2],
}

fn compile(pair: &Pair) -> Result<(Container, String), String> {
    let mut options = Options::default();
    options.target = pair.theirs.profile().parse()?;
    (options.language, options.entry) = (Some(Language::Hlsl), Some(pair.entry.clone()));
    let compiled = compile_file(&pair.source, &options).map_err(|report| {
        report.iter().last().map_or_else(String::new, |(said, _)| said.message.clone())
    })?;
    let ours = Container::new(compiled.bytes()).ok_or("the container is damaged")?;
    Ok((ours, compiled.listing().unwrap_or_default().into()))
}

fn compare(folder: &Path, lists_each: bool, keep: Option<&Path>) -> std::io::Result<()> {
    let (pairs, mut totals) = (pairs::find(folder)?, Totals::default());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    for (pair, compiled) in pairs.iter().zip(in_parallel(threads, &pairs, compile)) {
        let Pair { name, theirs, .. } = pair;
        let kept = |extension, bytes: &[u8]| {
            keep.map_or(Ok(()), |keep| {
                std::fs::write(keep.join(format!("{name}.{extension}")), bytes)
            })
        };
        kept("fxc.cso", &theirs.bytes)?;
        let (ours, listing) = match compiled {
            Ok(compiled) => compiled,
            Err(reason) => {
                println!("{name}: refused: {reason}");
                totals.refused += 1;
                continue;
            }
        };
        kept("cso", &ours.bytes).and(kept("asm", listing.as_bytes()))?;
        let [(length, temps), (their_length, their_temps)] = [&ours, theirs].map(Container::size);
        let is_too_long = f64::from(length) > TOO_LONG * f64::from(their_length);
        if lists_each || is_too_long {
            println!(
                "{name}: {length} instructions to {their_length}, {temps} temporaries to {their_temps}"
            );
        }
        let difference = ours.difference(theirs);
        difference.iter().for_each(|difference| println!("{name}: {difference}"));
        totals.shaders += 1;
        totals.too_long += usize::from(is_too_long);
        totals.unlike += usize::from(difference.is_some());
        totals.instructions =
            [totals.instructions[0] + length, totals.instructions[1] + their_length];
        totals.temps = [totals.temps[0] + temps, totals.temps[1] + their_temps];
    }
    let Totals { shaders, refused, too_long, unlike, instructions: [ours, theirs], temps } = totals;
    println!(
        "{}: {shaders} shaders, {refused} refused; {ours} instructions to {theirs} ({:.3}); {} temporaries to {}; \
         {too_long} over {TOO_LONG}; {unlike} with another interface",
        folder.display(),
        f64::from(ours) / f64::from(theirs.max(1)),
        temps[0],
        temps[1],
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut arguments, mut folders) = (std::env::args_os().skip(1), Vec::new());
    let (mut lists_each, mut keep) = (false, None);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--each") => lists_each = true,
            Some("--keep") => {
                keep = Some(PathBuf::from(arguments.next().ok_or("--keep needs a folder")?))
            }
            _ => folders.push(PathBuf::from(argument)),
        }
    }
    if folders.is_empty() {
        return Err("expected [--each] [--keep FOLDER] FOLDER...".into());
    }
    keep.iter().try_for_each(std::fs::create_dir_all)?;
    Ok(folders.iter().try_for_each(|folder| compare(folder, lists_each, keep.as_deref()))?)
}
