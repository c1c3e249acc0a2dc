//! What to compile to.

use crate::{Profile, ShaderModel, Stage};
use nanoshade_dxbc::Model;
use std::fmt;
use std::str::FromStr;

/// What to compile to. It parses from `spirv`, or from a profile such as `ps_5_0`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// SPIR-V for Vulkan.
    #[default]
    SpirV,
    /// DXBC for Direct3D 10 and 11.
    Dxbc(Stage, Model),
    /// The bytecode of Direct3D 9. For a `level_9` profile, that is inside DXBC of shader model 4.
    Direct3d9(Profile),
    /// `fx_2_0`: an effect of Direct3D 9, with all its shaders.
    Effect,
}

const STAGES: [(&str, Stage); 6] = [
    ("vs", Stage::Vertex),
    ("hs", Stage::TessControl),
    ("ds", Stage::TessEvaluation),
    ("gs", Stage::Geometry),
    ("ps", Stage::Fragment),
    ("cs", Stage::Compute),
];
const MODELS: [(&str, Model); 4] =
    [("4_0", Model::Sm4), ("4_1", Model::Sm41), ("5_0", Model::Sm5), ("5_1", Model::Sm51)];

impl Target {
    /// The stage that it is for, if it is for one.
    pub fn stage(self) -> Option<Stage> {
        match self {
            Target::SpirV | Target::Effect => None,
            Target::Dxbc(stage, _) => Some(stage),
            Target::Direct3d9(profile) => Some(profile.stage()),
        }
    }

    /// Its shader model, if it is Direct3D's.
    pub fn shader_model(self) -> Option<ShaderModel> {
        Some(match self {
            Target::SpirV => return None,
            Target::Dxbc(_, Model::Sm4) => ShaderModel::Sm4_0,
            Target::Dxbc(_, Model::Sm41) => ShaderModel::Sm4_1,
            Target::Dxbc(_, Model::Sm5) => ShaderModel::Sm5_0,
            Target::Dxbc(_, Model::Sm51) => ShaderModel::Sm5_1,
            Target::Direct3d9(profile) if profile.is_level_9() => ShaderModel::Sm4_0,
            Target::Direct3d9(profile) if profile.is_model_3() => ShaderModel::Sm3_0,
            Target::Direct3d9(_) | Target::Effect => ShaderModel::Sm2_0,
        })
    }

    /// The profile of the same shader model for another stage.
    pub fn for_stage(self, stage: Stage) -> Result<Self, String> {
        match (self, stage) {
            _ if self.stage() == Some(stage) => Ok(self),
            // `ps_2_b` has no vertex shaders of its own.
            (Target::Direct3d9(profile), _) if profile != Profile::Ps2b => {
                format!("{}{}", letters(stage), &profile.name()[2..]).parse()
            }
            _ => self.shader_model().map_or(Ok(self), |model| profile_name(stage, model).parse()),
        }
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        match self {
            Target::SpirV => "spv",
            Target::Effect => "fxb",
            _ => "cso",
        }
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(profile) = Profile::named(name) {
            return Ok(Target::Direct3d9(profile));
        }
        let (letters, version) = name.split_once('_').unwrap_or((name, ""));
        let stage = STAGES.iter().find(|row| row.0 == letters).map(|row| row.1);
        match (stage, MODELS.iter().find(|row| row.0 == version)) {
            _ if name == "spirv" => Ok(Target::SpirV),
            _ if name == "fx_2_0" => Ok(Target::Effect),
            _ if letters == "fx" => Err(format!(
                "the effect profile `{name}` is not supported; compile each entry point alone"
            )),
            (
                Some(Stage::TessControl | Stage::TessEvaluation),
                Some((_, Model::Sm4 | Model::Sm41)),
            ) => Err(format!("there is no profile `{name}`: tessellation needs shader model 5")),
            (Some(stage), Some(&(_, model))) => Ok(Target::Dxbc(stage, model)),
            _ => Err(format!(
                "the target `{name}` is not supported; expected spirv, fx_2_0, ps_2_b, vs or ps with _2_0, _2_a, _3_0, _4_0_level_9_1 or _4_0_level_9_3, or vs, ps, gs, hs, ds or cs with _4_0, _4_1, _5_0 or _5_1"
            )),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.stage().zip(self.shader_model())) {
            (Target::Direct3d9(profile), _) => f.write_str(profile.name()),
            (Target::Effect, _) => f.write_str("fx_2_0"),
            (_, Some((stage, model))) => f.write_str(&profile_name(stage, model)),
            (_, None) => f.write_str("spirv"),
        }
    }
}

fn letters(stage: Stage) -> &'static str {
    STAGES.iter().find(|row| row.1 == stage).map_or("", |row| row.0)
}

fn profile_name(stage: Stage, model: ShaderModel) -> String {
    let (major, minor) = model.version();
    format!("{}_{major}_{minor}", letters(stage))
}
