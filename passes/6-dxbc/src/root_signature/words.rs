//! The words of a root signature. One in a list of choices stands for its position.

/// Names, each with its bit.
pub type Flags = [(&'static str, u32)];

pub const ROOT_FLAGS: &Flags = &[
    ("ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1),
    ("DENY_VERTEX_SHADER_ROOT_ACCESS", 0x2),
    ("DENY_HULL_SHADER_ROOT_ACCESS", 0x4),
    ("DENY_DOMAIN_SHADER_ROOT_ACCESS", 0x8),
    ("DENY_GEOMETRY_SHADER_ROOT_ACCESS", 0x10),
    ("DENY_PIXEL_SHADER_ROOT_ACCESS", 0x20),
    ("ALLOW_STREAM_OUTPUT", 0x40),
    ("DENY_AMPLIFICATION_SHADER_ROOT_ACCESS", 0x100),
    ("DENY_MESH_SHADER_ROOT_ACCESS", 0x200),
];

/// Only a range in a table can have the first or the last.
pub const DESCRIPTOR_FLAGS: &Flags = &[
    ("DESCRIPTORS_VOLATILE", 0x1),
    ("DATA_VOLATILE", 0x2),
    ("DATA_STATIC_WHILE_SET_AT_EXECUTE", 0x4),
    ("DATA_STATIC", 0x8),
    ("DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", 0x10000),
];

pub const VISIBILITIES: &[&str] = &["ALL", "VERTEX", "HULL", "DOMAIN", "GEOMETRY", "PIXEL"];
pub const ADDRESS_MODES: &[&str] = &["", "WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"];
pub const COMPARISONS: &[&str] = &[
    "",
    "NEVER",
    "LESS",
    "EQUAL",
    "LESS_EQUAL",
    "GREATER",
    "NOT_EQUAL",
    "GREATER_EQUAL",
    "ALWAYS",
];
pub const BORDERS: &[&str] = &["TRANSPARENT_BLACK", "OPAQUE_BLACK", "OPAQUE_WHITE"];

pub const ANISOTROPIC: u32 = 0x55;

/// The number of a filter, whose name is in capitals.
pub fn filter(name: &str) -> Option<u32> {
    const FILTERS: &Flags = &[
        ("MIN_MAG_MIP_POINT", 0x0),
        ("MIN_MAG_POINT_MIP_LINEAR", 0x1),
        ("MIN_POINT_MAG_LINEAR_MIP_POINT", 0x4),
        ("MIN_POINT_MAG_MIP_LINEAR", 0x5),
        ("MIN_LINEAR_MAG_MIP_POINT", 0x10),
        ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
        ("MIN_MAG_LINEAR_MIP_POINT", 0x14),
        ("MIN_MAG_MIP_LINEAR", 0x15),
        ("ANISOTROPIC", ANISOTROPIC),
    ];
    let mut reductions =
        (0..).zip(["FILTER_", "FILTER_COMPARISON_", "FILTER_MINIMUM_", "FILTER_MAXIMUM_"]);
    reductions.find_map(|(reduction, prefix)| {
        Some(reduction << 7 | bit(FILTERS, name.strip_prefix(prefix)?)?)
    })
}

pub fn bit(table: &Flags, name: &str) -> Option<u32> {
    table.iter().find(|row| row.0 == name).map(|row| row.1)
}
