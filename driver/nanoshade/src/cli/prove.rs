//! `nanoshade prove`.

use super::arguments::{Input, Jobs};
use super::messages::{self, Done, Failed};
use super::progress::ProgressBar;
use super::{explore, output};
use crate::prove::{Prover, Refutation, Tally, Verdict};
use crate::{Extras, Options, Proof, Shader, in_parallel};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Prove {
    /// GLSL, HLSL, SPIR-V or IR text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Prove that this shader does all that FILE does, instead of proving the passes
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// For how many rounds a loop is followed, if the inputs decide when it ends
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..=1024))]
    bound: u32,
    /// How long the solver may take on one pass
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Print the verdict on each pass
    #[arg(long)]
    each_pass: bool,
    /// Fail if a verdict is unknown, too
    #[arg(long)]
    strict: bool,
    /// Where to save a refuted shader, with its inputs
    #[arg(long, value_name = "DIR", default_value = messages::FAILURES)]
    save: PathBuf,
    /// If a pass is refuted, save the page of `explore` about it too
    #[arg(long, conflicts_with = "against")]
    explore: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    input: Input,
}

impl Prove {
    pub fn run(self, extras: Extras) -> Done {
        let (options, mut prover) =
            (self.input.for_inspection(extras), Prover::new().map_err(messages::error)?);
        (prover.bound, prover.time) = (self.bound, Duration::from_secs(self.timeout.into()));
        let other = self.against.as_deref().map(|path| Shader::open(path, &options)).transpose()?;
        let bar = ProgressBar::new(self.files.len() as u64);
        let verdicts = in_parallel(self.jobs.threads(self.files.len()), &self.files, |file| {
            let (verdict, said) =
                messages::gathered(|| self.prove(file, other.as_ref(), &options, &prover, &bar));
            bar.suspend(|| messages::say(&said));
            bar.advance();
            verdict
        });
        bar.clear();
        let mut tally = Tally::default();
        verdicts.iter().flatten().for_each(|verdict| tally.add(verdict));
        if self.files.len() > 1 {
            output::print(format!("{tally}\n"))?;
        }
        let is_whole = verdicts.iter().all(Result::is_ok)
            && tally.refuted == 0
            && !(self.strict && tally.unknown > 0);
        if is_whole { Ok(()) } else { Err(Failed) }
    }

    fn prove(
        &self,
        file: &Path,
        other: Option<&Shader>,
        options: &Options,
        prover: &Prover,
        bar: &ProgressBar,
    ) -> Result<Verdict, Failed> {
        let shader = Shader::open(file, options)?;
        let progress = |pass| {
            if self.files.len() == 1 {
                bar.show(|| format!("after {pass}"))
            }
        };
        let proof: Proof = other.map_or_else(
            || shader.prove(prover, progress),
            |other| shader.prove_against(other, prover),
        )?;
        let verdict = proof.verdict();
        let mut text = format!("{}: {verdict}\n", file.display());
        text.extend(
            proof
                .passes
                .iter()
                .filter(|_| self.each_pass)
                .map(|(pass, verdict)| format!("  {pass}: {verdict}\n")),
        );
        if let Verdict::Refuted(refutation) = &verdict {
            text += &self.save(file, &shader, refutation)?;
        }
        if let Some(blame) = proof.blame.as_ref().filter(|_| self.explore) {
            text += &format!(
                "  {}\n",
                explore::save_fault(blame, shader.warnings(), options, &self.save)?
            );
        }
        bar.suspend(|| output::print(text)).map(|()| verdict)
    }

    /// Gives the lines that say what the inputs are, and where they have gone.
    fn save(
        &self,
        file: &Path,
        shader: &Shader,
        Refutation { case, .. }: &Refutation,
    ) -> Result<String, Failed> {
        let mut path = self.save.join(file.file_name().unwrap_or_default());
        if path.extension().is_some_and(|extension| extension == "spv") {
            path.set_extension("ir");
        }
        output::create_folder(&self.save)?;
        output::spare_inputs([&path], &self.files)?;
        output::write(&path, shader.with_case(case))?;
        let inputs = String::from_iter(case.to_string().lines().map(|line| format!("  {line}\n")));
        Ok(format!("{inputs}  saved as {}, for `check` with the same flags\n", path.display()))
    }
}
