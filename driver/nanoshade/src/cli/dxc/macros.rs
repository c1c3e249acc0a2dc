//! DXC's profiles, and the macros that it defines.

use crate::{Options, Stage};

/// The letters of each kind of profile, its stage, its name in a macro and the number that DXC gives it.
#[rustfmt::skip]
const KINDS: [(&str, Option<Stage>, &str, u32); 9] = [
    ("ps", Some(Stage::Fragment), "PIXEL", 0), ("vs", Some(Stage::Vertex), "VERTEX", 1),
    ("gs", Some(Stage::Geometry), "GEOMETRY", 2), ("hs", Some(Stage::TessControl), "HULL", 3),
    ("ds", Some(Stage::TessEvaluation), "DOMAIN", 4), ("cs", Some(Stage::Compute), "COMPUTE", 5),
    ("lib", None, "LIBRARY", 6), ("ms", Some(Stage::Mesh), "MESH", 13), ("as", Some(Stage::Task), "AMPLIFICATION", 14),
];

/// A profile such as `ps_6_2`.
#[derive(Clone, Copy)]
pub struct Profile {
    /// A library has none.
    pub stage: Option<Stage>,
    kind: u32,
    pub minor: u32,
}

impl std::str::FromStr for Profile {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let (letters, version) = name.split_once('_').unwrap_or_default();
        // As in DXC, an older model stands for 6.0.
        let minor = match *version.as_bytes() {
            [b'6', b'_', minor @ b'0'..=b'9'] => Some(u32::from(minor - b'0')),
            [b'4' | b'5', b'_', b'0' | b'1'] => Some(0),
            _ => None,
        };
        let row = KINDS.iter().find(|row| row.0 == letters);
        let profile =
            row.zip(minor).map(|(&(_, stage, _, kind), minor)| Self { stage, kind, minor });
        profile.ok_or(format!(
            "the profile `{name}` is not supported; expected one such as ps_6_0, ms_6_5 or lib_6_3"
        ))
    }
}

/// The macros for a profile and a version of the language, as name and value.
pub fn predefined(
    profile: Option<Profile>,
    language: u32,
    options: &Options,
) -> Vec<(String, String)> {
    let spirv = options.spirv_version.map(|version| version.to_string()).unwrap_or_default();
    let (major, minor) = spirv.split_once('.').unwrap_or(("1", "0"));
    // The version is that of the DXC whose documentation this follows.
    let mut all: Vec<(String, String)> = [
        ("__hlsl_dx_compiler", "1"),
        ("__spirv__", "1"),
        ("__SPIRV_MAJOR_VERSION__", major),
        ("__SPIRV_MINOR_VERSION__", minor),
        ("__DXC_VERSION_MAJOR", "1"),
        ("__DXC_VERSION_MINOR", "8"),
        ("__DXC_VERSION_RELEASE", "2505"),
        ("__DXC_VERSION_COMMITS", "0"),
        ("__has_feature(name)", "__HAS_FEATURE_##name"),
        ("__HAS_FEATURE_hlsl_vk_buffer_pointer", "1"),
    ]
    .map(|(name, value)| (name.into(), value.into()))
    .into();
    let mut define = |name: &str, value: u32| all.push((name.into(), value.to_string()));
    define("__HLSL_VERSION", language);
    KINDS.iter().for_each(|&(.., name, number)| define(&format!("__SHADER_STAGE_{name}"), number));
    if let Some(Profile { kind, minor, .. }) = profile {
        define("__SHADER_TARGET_STAGE", kind);
        define("__SHADER_TARGET_MAJOR", 6);
        define("__SHADER_TARGET_MINOR", minor);
    }
    if options.hlsl.has_16_bit_types {
        define("__HLSL_ENABLE_16_BIT", 1);
    }
    all
}
