//! One module with any number of entry points.

use crate::internal::*;
use crate::writer::Writer;
use crate::{Emittable, Options};
use nanopass::{Diagnostic, Module};

/// A module that programs are added to. They share its types and constants, and each has its own
/// functions and variables.
#[derive(Default)]
pub struct Assembly {
    out: Writer,
    version: Option<Version>,
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    stage: Stage,
    has_specialized_size: bool,
}

impl Assembly {
    /// An empty module that notes where each instruction comes from.
    pub fn with_spans() -> Self {
        let mut this = Self::default();
        this.out.spans = Some(Default::default());
        this
    }

    /// With one more entry point.
    pub fn with<I: Emittable>(mut self, module: &Module<I>, options: &Options) -> Result<Self> {
        self.add_entry(&module.header, &options.entry, module.function(module.entry()).span)?;
        let span = module.function(module.entry()).span;
        let style = |out: &Writer, version| {
            (out.has(Capability::VulkanMemoryModel), version >= Version::WHOLE_INTERFACES)
        };
        let earlier = self.version.map(|version| style(&self.out, version));
        let (out, version) =
            Emitter::new(module, I::forms(module), &module.header, options, self.out, self.version)
                .module()?;
        if earlier.is_some_and(|earlier| earlier != style(&out, version)) {
            let message = "this shader needs a newer SPIR-V or memory model than those before it in the module; list it first";
            return Err(Diagnostic::error(span, message));
        }
        Ok(Self { out, version: Some(version), ..self })
    }

    fn add_entry(&mut self, header: &Header, name: &str, span: Span) -> Result<()> {
        let is_specialized = |mode: &Mode| matches!(mode, Mode::LocalSize(x, y, z) if [x, y, z].iter().any(|size| matches!(size, Length::Specialized(_))));
        let (stage, has_specialized_size) = (header.stage, header.modes.iter().any(is_specialized));
        for other in self.entries.iter() {
            if other.stage == stage && other.name == name {
                return Err(Diagnostic::error(
                    span,
                    format!("the module already has a {stage} shader called `{name}`"),
                ));
            }
            // The `WorkgroupSize` built-in would set the size of every entry point.
            if other.stage.has_workgroups()
                && stage.has_workgroups()
                && (other.has_specialized_size || has_specialized_size)
            {
                return Err(Diagnostic::error(
                    span,
                    "a shader whose workgroup size can be specialised cannot share a module with another that has one",
                ));
            }
        }
        self.entries.push(Entry { name: name.into(), stage, has_specialized_size });
        Ok(())
    }

    /// The module's words.
    pub fn words(self) -> Vec<u32> {
        self.words_and_spans().0
    }

    /// Its words, and the span of each instruction if it was made [`with_spans`](Self::with_spans).
    pub fn words_and_spans(self) -> (Vec<u32>, Vec<Span>) {
        self.out.finish(self.version.unwrap_or(Version::FIRST))
    }
}
