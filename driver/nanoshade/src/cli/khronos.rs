//! What the flags of glslc and glslangValidator have in common, under whichever names.

use super::arguments::glsl_version;
use crate::ir::Binding;
use crate::{
    BindingBase, BindingClass, Conventions, Extras, Language, Options, RegisterBinding,
    SpirvVersion, Stage,
};
use std::ffi::OsString;

/// Each version of Vulkan, with the latest SPIR-V that it must take.
pub const ENVIRONMENTS: [(&str, &str); 6] = [
    ("vulkan", "1.0"),
    ("vulkan1.0", "1.0"),
    ("vulkan1.1", "1.3"),
    ("vulkan1.2", "1.5"),
    ("vulkan1.3", "1.6"),
    ("vulkan1.4", "1.6"),
];
const LONG_STAGES: [(Stage, &str); 6] = [
    (Stage::Vertex, "vertex"),
    (Stage::TessControl, "tesscontrol"),
    (Stage::TessEvaluation, "tesseval"),
    (Stage::Geometry, "geometry"),
    (Stage::Fragment, "fragment"),
    (Stage::Compute, "compute"),
];

/// A stage, by its extension or its long name.
pub fn stage(name: &str) -> Option<Stage> {
    LONG_STAGES.iter().chain(&Stage::EXTENSIONS).find(|row| row.1 == name).map(|row| row.0)
}

/// The arguments that are yet to be read.
pub struct Arguments(std::iter::Peekable<std::vec::IntoIter<OsString>>);

impl Iterator for Arguments {
    type Item = OsString;

    fn next(&mut self) -> Option<OsString> {
        self.0.next()
    }
}

impl Arguments {
    pub fn new(arguments: Vec<OsString>) -> Self {
        Self(arguments.into_iter().peekable())
    }

    pub fn value(&mut self, flag: &str) -> Result<OsString, String> {
        self.next().ok_or(format!("{flag} needs a value"))
    }

    pub fn text(&mut self, flag: &str) -> Result<String, String> {
        self.value(flag)?.into_string().map_err(|_| format!("the value of {flag} is not text"))
    }

    /// Takes the next argument, if `parse` does.
    pub fn optional<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = parse(self.0.peek()?.to_str()?)?;
        self.next();
        Some(value)
    }

    pub fn optional_number(&mut self) -> Option<u32> {
        self.optional(|text| text.parse().ok())
    }

    pub fn number(&mut self, flag: &str) -> Result<u32, String> {
        self.optional_number().ok_or(format!("{flag} needs a number"))
    }
}

/// How to compile each file of a command.
pub struct Settings {
    pub options: Options,
    /// Whether the SPIR-V is for OpenGL, and not for Vulkan.
    pub targets_opengl: bool,
    pub inverts_y: bool,
    pub clamps_nans: bool,
    /// Flags that change the meaning of just one language, and are not implemented for it.
    pub refused: Vec<(Language, String)>,
    environment_version: Option<SpirvVersion>,
}

impl Default for Settings {
    fn default() -> Self {
        let mut options = Options::default();
        options.conventions = Conventions::Glslc { auto_bind_uniforms: false };
        Self {
            options,
            targets_opengl: false,
            inverts_y: false,
            clamps_nans: false,
            refused: Vec::new(),
            environment_version: None,
        }
    }
}

impl Settings {
    pub fn bind_automatically(&mut self) {
        self.options.conventions = Conventions::Glslc { auto_bind_uniforms: true };
    }

    pub fn set_environment(&mut self, name: &str) -> Result<(), String> {
        self.targets_opengl = matches!(name, "opengl" | "opengl4.5");
        match ENVIRONMENTS.iter().find(|row| row.0 == name) {
            Some((_, version)) => self.environment_version = Some(version.parse()?),
            None if self.targets_opengl => {}
            None => return Err(format!("the target environment `{name}` is not supported")),
        }
        Ok(())
    }

    /// Overrides `#version` with a version such as `450`, `450core` or `310es`.
    pub fn force_version(&mut self, flag: &str, text: &str) -> Result<(), String> {
        let version = glsl_version(text.strip_suffix("core").unwrap_or(text))
            .map_err(|expected| format!("{flag} does not support `{text}`: {expected}"))?;
        (self.options.glsl.default_version, self.options.glsl.forces_version) =
            (Some(version), true);
        Ok(())
    }

    /// Reads `[STAGE] BASE`, or with `by_set` also `[STAGE] BASE SET [BASE SET]...`.
    pub fn read_base(
        &mut self,
        (flag, class): (&str, BindingClass),
        by_set: bool,
        rest: &mut Arguments,
    ) -> Result<(), String> {
        let (stage, mut base) = (rest.optional(stage), rest.number(flag)?);
        let mut set = by_set.then(|| rest.optional_number()).flatten();
        loop {
            self.options.binding_map.bases.push(BindingBase { stage, class, set, base });
            match set.and_then(|_| rest.optional_number()) {
                Some(next) => (base, set) = (next, Some(rest.number(flag)?)),
                None => return Ok(()),
            }
        }
    }

    /// Reads `REGISTER SET BINDING`, once or more.
    pub fn read_registers(
        &mut self,
        flag: &str,
        stage: Option<Stage>,
        rest: &mut Arguments,
    ) -> Result<(), String> {
        let register = |text: &str| {
            let text = text.to_ascii_lowercase();
            text.strip_prefix(['b', 's', 't', 'u'])?.parse::<u32>().ok().map(|_| text)
        };
        let registers = &mut self.options.binding_map.registers;
        let before = registers.len();
        while let Some(register) = rest.optional(register) {
            let binding = Binding { set: rest.number(flag)?, binding: rest.number(flag)? };
            registers.push(RegisterBinding { stage, register, binding });
        }
        match registers.len() > before {
            true => Ok(()),
            false => Err(format!("{flag} needs a register such as t0, a set and a binding")),
        }
    }

    /// Reads names and numbers, as in `MaxDrawBuffers 4`.
    pub fn read_limits(&mut self, text: &str) -> Result<(), String> {
        let mut words = text.split_whitespace();
        while let Some(name) = words.next() {
            match words.next().and_then(|number| number.parse().ok()) {
                Some(number) if name.starts_with("Max") || name.starts_with("Min") => {
                    self.options.limits.push((name.into(), number))
                }
                // These rows of a configuration allow what GLSL ES 1.00 leaves optional.
                Some(1) if name.starts_with("general") || name.ends_with("Loops") => {}
                _ => {
                    return Err(format!("`{name}` is not a limit with a number that is supported"));
                }
            }
        }
        Ok(())
    }

    /// Settles what depends on several flags.
    pub fn finish(&mut self, mut extras: Extras) -> Result<(), String> {
        self.options.glsl.targets_opengl = self.targets_opengl;
        if self.options.binding_map.combines_samplers {
            extras = extras.combining_samplers();
        }
        if self.clamps_nans {
            extras = extras.clamping_nans();
        }
        self.options.extras = if self.inverts_y { extras.inverting_y() } else { extras };
        self.options.spirv_version = self.options.spirv_version.or(self.environment_version);
        Ok(())
    }

    /// The options for the file `name`, with its language and, if it is known, its stage.
    pub fn for_file(
        &self,
        name: &str,
        language: Option<Language>,
        stage: Option<Stage>,
    ) -> Result<Options, String> {
        let mut options = self.options.clone();
        (options.language, options.stage) = (language, stage);
        let (language, stage) = options.language_and_stage(name);
        (options.language, options.stage) = (Some(language), stage);
        match self.refused.iter().find(|row| row.0 == language) {
            Some((_, flag)) => Err(format!("`{flag}` is not supported for the language of {name}")),
            None => Ok(options),
        }
    }
}
