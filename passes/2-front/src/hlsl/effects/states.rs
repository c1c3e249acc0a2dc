//! The states that an effect of Direct3D 9 can set, and the words that stand for their values.

/// What a state takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// An integer. Each of these words stands for the number after it, or else for one more than the
    /// word before.
    Integer(&'static str),
    /// An integer, or three or four floats that are packed into one.
    Colour,
    /// Rows and columns of floats.
    Floats(u8, u8),
    /// Any number of registers of one set: `c`, `b` or `i`.
    Registers(char),
    Texture,
    Sampler,
    VertexShader,
    PixelShader,
}

use Takes::*;

const NUMBER: Takes = Integer("");
const FLOAT: Takes = Floats(1, 1);
const COMPARISON: Takes =
    Integer("NEVER=1 LESS EQUAL LESSEQUAL GREATER NOTEQUAL GREATEREQUAL ALWAYS");
const BLEND: Takes = Integer(
    "ZERO=1 ONE SRCCOLOR INVSRCCOLOR SRCALPHA INVSRCALPHA DESTALPHA INVDESTALPHA DESTCOLOR
     INVDESTCOLOR SRCALPHASAT BOTHSRCALPHA BOTHINVSRCALPHA BLENDFACTOR INVBLENDFACTOR",
);
const BLEND_OP: Takes = Integer("ADD=1 SUBTRACT REVSUBTRACT MIN MAX");
const STENCIL_OP: Takes = Integer("KEEP=1 ZERO REPLACE INCRSAT DECRSAT INVERT INCR DECR");
const FOG: Takes = Integer("NONE EXP EXP2 LINEAR");
const CHANNELS: Takes = Integer("RED=1 GREEN BLUE=4 ALPHA=8");
const TEXTURE_OP: Takes = Integer(
    "DISABLE=1 SELECTARG1 SELECTARG2 MODULATE MODULATE2X MODULATE4X ADD ADDSIGNED ADDSIGNED2X
     SUBTRACT ADDSMOOTH BLENDDIFFUSEALPHA BLENDTEXTUREALPHA BLENDFACTORALPHA BLENDTEXTUREALPHAPM
     BLENDCURRENTALPHA PREMODULATE MODULATEALPHA_ADDCOLOR MODULATECOLOR_ADDALPHA
     MODULATEINVALPHA_ADDCOLOR MODULATEINVCOLOR_ADDALPHA BUMPENVMAP BUMPENVMAPLUMINANCE DOTPRODUCT3
     MULTIPLYADD LERP",
);
const TEXTURE_ARGUMENT: Takes = Integer(
    "DIFFUSE CURRENT TEXTURE TFACTOR SPECULAR TEMP CONSTANT COMPLEMENT=16 ALPHAREPLICATE=32",
);

/// In the order of their numbers in the format. A row has states that take the same.
#[rustfmt::skip]
const STATES: &[(&str, Takes)] = &[
    ("ZEnable", Integer("USEW=2")),
    ("FillMode", Integer("POINT=1 WIREFRAME SOLID")),
    ("ShadeMode", Integer("FLAT=1 GOURAUD PHONG")),
    ("ZWriteEnable AlphaTestEnable LastPixel", NUMBER),
    ("SrcBlend DestBlend", BLEND),
    ("CullMode", Integer("NONE=1 CW CCW")),
    ("ZFunc", COMPARISON),
    ("AlphaRef", NUMBER),
    ("AlphaFunc", COMPARISON),
    ("DitherEnable AlphaBlendEnable FogEnable SpecularEnable", NUMBER),
    ("FogColor", Colour),
    ("FogTableMode", FOG),
    ("FogStart FogEnd FogDensity", FLOAT),
    ("RangeFogEnable StencilEnable", NUMBER),
    ("StencilFail StencilZFail StencilPass", STENCIL_OP),
    ("StencilFunc", COMPARISON),
    ("StencilRef StencilMask StencilWriteMask", NUMBER),
    ("TextureFactor", Colour),
    (
        "Wrap0 Wrap1 Wrap2 Wrap3 Wrap4 Wrap5 Wrap6 Wrap7 Wrap8 Wrap9 Wrap10 Wrap11 Wrap12 Wrap13 Wrap14 Wrap15",
        Integer("U=1 V W=4 COORD0=1 COORD1 COORD2=4 COORD3=8 COORD_0=1 COORD_1 COORD_2=4 COORD_3=8"),
    ),
    ("Clipping Lighting", NUMBER),
    ("Ambient", Colour),
    ("FogVertexMode", FOG),
    ("ColorVertex LocalViewer NormalizeNormals", NUMBER),
    (
        "DiffuseMaterialSource SpecularMaterialSource AmbientMaterialSource EmissiveMaterialSource",
        Integer("MATERIAL COLOR1 COLOR2"),
    ),
    ("VertexBlend", Integer("DISABLE TWEENING=255")),
    ("ClipPlaneEnable", Integer("CLIPPLANE0=1 CLIPPLANE1 CLIPPLANE2=4 CLIPPLANE3=8 CLIPPLANE4=16 CLIPPLANE5=32")),
    ("PointSize PointSize_Min PointSize_Max", FLOAT),
    ("PointSpriteEnable PointScaleEnable", NUMBER),
    ("PointScale_A PointScale_B PointScale_C", FLOAT),
    ("MultiSampleAntialias MultiSampleMask", NUMBER),
    ("PatchEdgeStyle", Integer("DISCRETE CONTINUOUS")),
    ("DebugMonitorToken", Integer("ENABLE DISABLE")),
    ("IndexedVertexBlendEnable", NUMBER),
    ("ColorWriteEnable", CHANNELS),
    ("TweenFactor", FLOAT),
    ("BlendOp", BLEND_OP),
    ("PositionDegree NormalDegree", Integer("LINEAR=1 QUADRATIC CUBIC QUINTIC=5")),
    ("ScissorTestEnable", NUMBER),
    ("SlopeScaleDepthBias", FLOAT),
    ("AntialiasedLineEnable", NUMBER),
    ("MinTessellationLevel MaxTessellationLevel AdaptiveTess_X AdaptiveTess_Y AdaptiveTess_Z AdaptiveTess_W", FLOAT),
    ("EnableAdaptiveTessellation TwoSidedStencilMode", NUMBER),
    ("CCW_StencilFail CCW_StencilZFail CCW_StencilPass", STENCIL_OP),
    ("CCW_StencilFunc", COMPARISON),
    ("ColorWriteEnable1 ColorWriteEnable2 ColorWriteEnable3", CHANNELS),
    ("BlendFactor", Colour),
    ("SRGBWriteEnable", NUMBER),
    ("DepthBias", FLOAT),
    ("SeparateAlphaBlendEnable", NUMBER),
    ("SrcBlendAlpha DestBlendAlpha", BLEND),
    ("BlendOpAlpha", BLEND_OP),

    // The stages of fixed-function texturing.
    ("ColorOp", TEXTURE_OP),
    ("ColorArg0 ColorArg1 ColorArg2", TEXTURE_ARGUMENT),
    ("AlphaOp", TEXTURE_OP),
    ("AlphaArg0 AlphaArg1 AlphaArg2 ResultArg", TEXTURE_ARGUMENT),
    ("BumpEnvMat00 BumpEnvMat01 BumpEnvMat10 BumpEnvMat11", FLOAT),
    (
        "TexCoordIndex",
        Integer("PASSTHRU CAMERASPACENORMAL=65536 CAMERASPACEPOSITION=131072 CAMERASPACEREFLECTIONVECTOR=196608 SPHEREMAP=262144"),
    ),
    ("BumpEnvLScale BumpEnvLOffset", FLOAT),
    ("TextureTransformFlags", Integer("DISABLE COUNT1 COUNT2 COUNT3 COUNT4 PROJECTED=256")),
    ("Constant", Colour),

    // Fixed-function vertices.
    ("PatchSegments", FLOAT),
    ("FVF", NUMBER),
    ("ProjectionTransform ViewTransform WorldTransform TextureTransform", Floats(4, 4)),
    ("MaterialDiffuse MaterialAmbient MaterialSpecular MaterialEmissive", Floats(1, 4)),
    ("MaterialPower", FLOAT),
    ("LightType", Integer("POINT=1 SPOT DIRECTIONAL")),
    ("LightDiffuse LightSpecular LightAmbient", Floats(1, 4)),
    ("LightPosition LightDirection", Floats(1, 3)),
    ("LightRange LightFalloff LightAttenuation0 LightAttenuation1 LightAttenuation2 LightTheta LightPhi", FLOAT),
    ("LightEnable", NUMBER),

    ("VertexShader", VertexShader),
    ("PixelShader", PixelShader),
    ("VertexShaderConstantF", Registers('c')),
    ("VertexShaderConstantB", Registers('b')),
    ("VertexShaderConstantI", Registers('i')),
    ("VertexShaderConstant VertexShaderConstant1 VertexShaderConstant2 VertexShaderConstant3 VertexShaderConstant4", Registers('c')),
    ("PixelShaderConstantF", Registers('c')),
    ("PixelShaderConstantB", Registers('b')),
    ("PixelShaderConstantI", Registers('i')),
    ("PixelShaderConstant PixelShaderConstant1 PixelShaderConstant2 PixelShaderConstant3 PixelShaderConstant4", Registers('c')),

    // Samplers.
    ("Texture", Texture),
    ("AddressU AddressV AddressW", Integer("WRAP=1 MIRROR CLAMP BORDER MIRRORONCE")),
    ("BorderColor", Colour),
    ("MagFilter MinFilter MipFilter", Integer("NONE POINT LINEAR ANISOTROPIC PYRAMIDALQUAD=6 GAUSSIANQUAD")),
    ("MipMapLodBias", FLOAT),
    ("MaxMipLevel MaxAnisotropy SRGBTexture ElementIndex DMapOffset", NUMBER),
    ("Sampler", Sampler),
];

/// A state that the format has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub operation: u32,
    pub takes: Takes,
}

impl Known {
    /// The state of a name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let all =
            STATES.iter().flat_map(|&(names, takes)| names.split(' ').map(move |own| (own, takes)));
        let mut all = (0..).zip(all);
        all.find(|(_, (own, _))| own.eq_ignore_ascii_case(name))
            .map(|(operation, (_, takes))| Self { operation, takes })
    }

    /// Whether a `sampler_state` can set it.
    pub fn is_of_sampler(self) -> bool {
        self.operation >= nanoshade_language_ir::effect::State::TEXTURE && self.takes != Sampler
    }

    /// Whether a pass has one of it for each stage, light, matrix or register.
    pub fn is_indexed(self) -> bool {
        matches!(self.operation, 103..=120 | 125 | 126 | 132..=145 | 148..)
    }

    /// The value of a word, in any case.
    pub fn word(self, name: &str) -> Option<u32> {
        let own = if let Integer(words) = self.takes { words } else { "" };
        let mut next = 0;
        own.split_whitespace().chain(["FALSE=0", "TRUE", "NULL=0"]).find_map(|entry| {
            let (word, number) = entry.split_once('=').unwrap_or((entry, ""));
            let value = number.parse().unwrap_or(next);
            next = value + 1;
            word.eq_ignore_ascii_case(name).then_some(value)
        })
    }
}

#[test]
fn the_states_have_the_numbers_of_the_format() {
    let numbers = [
        ("ZEnable", 0),
        ("Wrap0", 31),
        ("ColorWriteEnable", 73),
        ("BlendOpAlpha", 102),
        ("Constant", 120),
        ("WorldTransform", 125),
        ("LightEnable", 145),
        ("PixelShader", 147),
        ("Texture", 164),
        ("Sampler", 178),
    ];
    for (name, number) in numbers {
        assert_eq!(Known::named(name).map(|state| state.operation), Some(number), "{name}");
    }
}
