//! Measures nanoshade beside naga and glslc, on Linux.
//!
//!     bench NANOSHADE NAGA GLSLC SHADERS [small|sizes|large|batch|refusals|page]...
//!
//! `SHADERS` is a folder of GLSL. It needs
//! `spirv-val`, `timeout` and GNU `time`, and for `page` what `scripts/test-page` installs.

mod past_limits;
mod shapes;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PATIENCE: &str = "20";
const ROUNDS: u32 = 8;
const OP_FUNCTION: u32 = 54;

/// A compiler's title, and its arguments with `{in}`, `{out}` and `{stage}` among them.
struct Compiler(&'static str, Vec<String>);

struct Bench {
    /// Plain, with `-O`, `lowered`, and to DXBC.
    ours: [Compiler; 4],
    naga: Compiler,
    /// Plain, and with `-O`.
    glslc: [Compiler; 2],
    shaders: Vec<PathBuf>,
    scratch: tempfile::TempDir,
}

/// The CPU seconds of all the processes that have been waited for. Linux gives hundredths.
fn spent() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/stat")?;
    let ticks = status.rsplit(')').next().unwrap_or_default().split_whitespace().skip(13).take(2);
    Ok(ticks.filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0)
}

fn succeeds(command: &mut Command) -> Result<bool> {
    Ok(command.stdout(Stdio::null()).stderr(Stdio::null()).status()?.success())
}

/// Functions are the last part of a module.
fn body_instructions(spirv: &[u32]) -> usize {
    let next =
        |&at: &usize| Some(at + (spirv[at] >> 16) as usize).filter(|&next| next < spirv.len());
    std::iter::successors(Some(5), next).skip_while(|&at| spirv[at] & 0xffff != OP_FUNCTION).count()
}

fn find_shaders(folder: &str) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let stage = |path: &Path| nanoshade::Stage::from_extension(path.extension()?.to_str()?);
    files.map(walkdir::DirEntry::into_path).filter(|path| stage(path).is_some()).collect()
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A compiler's command, behind some words. It writes a new file, as in a clean build.
    fn command(&self, before: &[&str], compiler: &Compiler, shader: &Path) -> Command {
        let _ = std::fs::remove_file(self.path("out.spv"));
        let word = |word: &str| match word {
            "{in}" => shader.into(),
            "{out}" => self.path("out.spv"),
            "{stage}" if shader.extension().is_some_and(|end| end == "comp") => "compute".into(),
            "{stage}" => shader.extension().unwrap_or_default().into(),
            _ => word.into(),
        };
        let mut words =
            before.iter().copied().chain(compiler.1.iter().map(String::as_str)).map(word);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words);
        command
    }

    fn spirv(&self, compiler: &Compiler, shader: &Path) -> Result<Option<Vec<u32>>> {
        let is_compiled = succeeds(&mut self.command(&[], compiler, shader))?;
        let bytes = is_compiled.then(|| std::fs::read(self.path("out.spv"))).transpose()?;
        Ok(bytes.map(|bytes| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()))
    }

    /// Peak megabytes, or `None` for a crash or a time-out.
    fn memory(&self, compiler: &Compiler, shader: &Path) -> Result<Option<f64>> {
        let output =
            self.command(&["time", "-f", "%M", "timeout", PATIENCE], compiler, shader).output()?;
        let kilobytes = String::from_utf8_lossy(&output.stderr)
            .lines()
            .last()
            .and_then(|last| last.parse::<f64>().ok());
        Ok(kilobytes.filter(|_| output.status.success()).map(|kilobytes| kilobytes / 1024.0))
    }

    /// CPU seconds and peak megabytes. What is quick is repeated for a second.
    fn cost(&self, compiler: &Compiler, shader: &Path) -> Result<Option<[f64; 2]>> {
        let (start, mut runs) = (spent()?, 1.0);
        let Some(megabytes) = self.memory(compiler, shader)? else { return Ok(None) };
        while spent()? - start < 1.0 {
            succeeds(&mut self.command(&[], compiler, shader))?;
            runs += 1.0;
        }
        Ok(Some([(spent()? - start) / runs, megabytes]))
    }

    /// The compilers take turns, so that a change in the machine's speed reaches them all.
    fn small(&self) -> Result<()> {
        let mut shaders = Vec::new();
        for shader in &self.shaders {
            let is_taken = self.spirv(&self.naga, shader)?.is_some()
                && self.spirv(&self.ours[0], shader)?.is_some();
            shaders.extend(is_taken.then_some(shader));
        }
        let mut rows = [
            (&self.ours[0], ROUNDS),
            (&self.naga, ROUNDS),
            (&self.ours[1], ROUNDS),
            (&self.glslc[1], 1),
        ]
        .map(|(compiler, rounds)| (compiler, rounds, 0.0));
        for round in 0..ROUNDS {
            for (compiler, _, seconds) in rows.iter_mut().filter(|row| round < row.1) {
                let start = spent()?;
                shaders.iter().try_for_each(|shader| {
                    succeeds(&mut self.command(&[], compiler, shader)).map(drop)
                })?;
                *seconds += spent()? - start;
            }
        }
        println!("One process for each of the {} shaders that naga takes too", shaders.len());
        let each = rows
            .map(|(_, rounds, seconds)| seconds * 1e3 / f64::from(rounds) / shaders.len() as f64);
        for ((compiler, ..), milliseconds) in rows.into_iter().zip(each) {
            let peaks = shaders.iter().step_by(10).map(|shader| self.memory(compiler, shader));
            let peak = peaks.collect::<Result<Vec<_>>>()?.into_iter().flatten().fold(0.0, f64::max);
            println!("  {:<14}{milliseconds:8.2} ms {peak:4.0} MB", compiler.0);
        }
        println!(
            "  {:.2} of naga's time; with -O, {:.3} of glslc's",
            each[0] / each[1],
            each[2] / each[3]
        );
        Ok(())
    }

    fn sizes(&self) -> Result<()> {
        let mut rows = Vec::new();
        for shader in &self.shaders {
            if let Some((ours, peer)) =
                self.spirv(&self.ours[1], shader)?.zip(self.spirv(&self.glslc[1], shader)?)
            {
                nanoshade_vulkan::validate(&ours)
                    .map_err(|error| format!("{}: {error}", shader.display()))?;
                rows.push((body_instructions(&ours), body_instructions(&peer), shader));
            }
        }
        rows.sort_by_key(|&(ours, peer, _)| peer as i64 - ours as i64);
        let (ours, peer) = rows.iter().fold((0, 0), |(a, b), (ours, peer, _)| (a + ours, b + peer));
        println!("Instructions in function bodies with -O: ours, and glslc's");
        println!(
            "{ours:>9} {peer:>9}  all {} shaders that both compile; the ten worst follow",
            rows.len()
        );
        rows.iter()
            .take(10)
            .for_each(|(ours, peer, shader)| println!("{ours:>9} {peer:>9}  {}", shader.display()));
        Ok(())
    }

    fn large(&self) -> Result<()> {
        println!(
            "CPU time and peak memory of large shaders, and their ratios to those of a tenth the size"
        );
        for (name, size, shape) in shapes::SHAPES {
            let [tenth, whole] = ["tenth.comp", "whole.comp"].map(|name| self.path(name));
            for (path, size) in [(&tenth, size / 10), (&whole, size)] {
                std::fs::write(path, shapes::shader(shape, size))?;
            }
            println!("  {name} {size}");
            for (at, compiler) in self.ours.iter().chain([&self.naga, &self.glslc[0]]).enumerate() {
                let Some([seconds, megabytes]) = self.cost(compiler, &whole)? else {
                    println!("    {:<18} failed, or took over {PATIENCE} s", compiler.0);
                    continue;
                };
                let small = if at < self.ours.len() { self.cost(compiler, &tenth)? } else { None };
                let ratios = small.map(|small| {
                    format!("{:6.1}x {:4.1}x", seconds / small[0], megabytes / small[1])
                });
                println!(
                    "    {:<18}{seconds:7.3} s {megabytes:5.0} MB {}",
                    compiler.0,
                    ratios.unwrap_or_default()
                );
            }
        }
        Ok(())
    }

    fn refusals(&self) -> Result<()> {
        println!("Input past a limit, with -O: time by the clock, peak memory and the message");
        let path = self.path(past_limits::FILE);
        for (title, text) in past_limits::shaders() {
            std::fs::write(&path, text)?;
            let timed = ["time", "-f", "%e s %M kB", "timeout", PATIENCE];
            let output = self.command(&timed, &self.ours[1], &path).output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            let [message, cost] =
                [said.lines().next(), said.lines().last()].map(Option::unwrap_or_default);
            if output.status.code() != Some(1) || !message.contains("limit") {
                return Err(format!("{title}: no limit is named ({})", output.status).into());
            }
            println!("  {title:<18}{cost:>18}  {message}");
        }
        Ok(())
    }

    /// The page of `explore` is measured in a browser, by a script beside its tests.
    fn page(&self) -> Result<()> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../explore/tests/bench.js");
        let nanoshade = Path::new(&self.ours[0].1[0]).canonicalize()?;
        let status = Command::new("node").arg(script).env("NANOSHADE", nanoshade).status()?;
        if status.success() { Ok(()) } else { Err(format!("{script}: {status}").into()) }
    }

    /// The best of several runs, by the clock.
    fn batch(&self) -> Result<()> {
        let (mut files, mut best) = (Vec::new(), [f64::MAX; 2]);
        for (at, shader) in
            self.shaders.iter().cycle().take(ROUNDS as usize * self.shaders.len()).enumerate()
        {
            let copy =
                self.path(&at.to_string()).with_extension(shader.extension().unwrap_or_default());
            std::fs::copy(shader, files.push_mut(copy))?;
        }
        for (jobs, _) in [1, 2].into_iter().cycle().zip(0..2 * ROUNDS) {
            let (folder, mut command) =
                (self.path(&format!("jobs{jobs}")), Command::new(&self.ours[0].1[0]));
            let _ = std::fs::remove_dir_all(&folder);
            let start = Instant::now();
            succeeds(
                command
                    .args(["compile", "-j", &jobs.to_string(), "--out-dir"])
                    .arg(folder)
                    .args(&files),
            )?;
            best[jobs - 1] = best[jobs - 1].min(start.elapsed().as_secs_f64());
        }
        let output = |jobs: &str, file: &PathBuf| {
            std::fs::read(self.path(jobs).join(file.file_name()?).with_added_extension("spv")).ok()
        };
        let differing =
            files.iter().filter(|file| output("jobs1", file) != output("jobs2", file)).count();
        let [one, two] = best;
        println!(
            "{} files in one process: {one:.2} s with one thread, {two:.2} s with two",
            files.len()
        );
        println!("  {:.2} times faster; {differing} outputs differ", one / two);
        Ok(())
    }
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [nanoshade, naga, glslc, folder, parts @ ..] = &arguments[..] else {
        return Err(
            "expected NANOSHADE NAGA GLSLC SHADERS [small|sizes|large|batch|refusals|page]..."
                .into(),
        );
    };
    let compiler = |title, program: &str, flags: &str| {
        Compiler(title, [program].into_iter().chain(flags.split(' ')).map(Into::into).collect())
    };
    let bench = Bench {
        ours: [
            compiler("nanoshade", nanoshade, "compile {in} -o {out}"),
            compiler("nanoshade -O", nanoshade, "compile -O {in} -o {out}"),
            compiler("nanoshade lowered", nanoshade, "compile --pipeline lowered {in} -o {out}"),
            compiler("nanoshade cs_5_0", nanoshade, "compile --target cs_5_0 {in} -o {out}"),
        ],
        naga: compiler("naga", naga, "--input-kind glsl --shader-stage {stage} {in} {out}"),
        glslc: [
            compiler("glslc", glslc, "{in} -o {out}"),
            compiler("glslc -O", glslc, "-O {in} -o {out}"),
        ],
        shaders: find_shaders(folder),
        scratch: tempfile::tempdir()?,
    };
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|asked| asked == part);
    is_wanted("small").then(|| bench.small()).transpose()?;
    is_wanted("sizes").then(|| bench.sizes()).transpose()?;
    is_wanted("large").then(|| bench.large()).transpose()?;
    is_wanted("batch").then(|| bench.batch()).transpose()?;
    is_wanted("page").then(|| bench.page()).transpose()?;
    is_wanted("refusals").then(|| bench.refusals()).transpose().map(drop)
}
