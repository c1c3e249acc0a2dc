//! The constants that shader model 6 names.

/// The value of the `uint` called `name`.
#[rustfmt::skip]
pub fn named(name: &str) -> Option<u32> {
    Some(match name {
        "RAY_FLAG_NONE" | "RAYQUERY_FLAG_NONE" => 0,
        "RAY_FLAG_FORCE_OPAQUE" => 1,
        "RAY_FLAG_FORCE_NON_OPAQUE" => 2,
        "RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH" => 4,
        "RAY_FLAG_SKIP_CLOSEST_HIT_SHADER" => 8,
        "RAY_FLAG_CULL_BACK_FACING_TRIANGLES" => 0x10,
        "RAY_FLAG_CULL_FRONT_FACING_TRIANGLES" => 0x20,
        "RAY_FLAG_CULL_OPAQUE" => 0x40,
        "RAY_FLAG_CULL_NON_OPAQUE" => 0x80,
        "RAY_FLAG_SKIP_TRIANGLES" => 0x100,
        "RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES" => 0x200,
        "HIT_KIND_TRIANGLE_FRONT_FACE" => 0xfe, "HIT_KIND_TRIANGLE_BACK_FACE" => 0xff,
        "COMMITTED_NOTHING" => 0, "COMMITTED_TRIANGLE_HIT" => 1, "COMMITTED_PROCEDURAL_PRIMITIVE_HIT" => 2,
        "CANDIDATE_NON_OPAQUE_TRIANGLE" => 0, "CANDIDATE_PROCEDURAL_PRIMITIVE" => 1,
        "UAV_MEMORY" => 1, "GROUP_SHARED_MEMORY" => 2, "ALL_MEMORY" => 0xf,
        "GROUP_SYNC" => 1, "GROUP_SCOPE" => 2, "DEVICE_SCOPE" => 4,
        "vk::CrossDeviceScope" => 0, "vk::DeviceScope" => 1, "vk::WorkgroupScope" => 2,
        "vk::SubgroupScope" => 3, "vk::InvocationScope" => 4, "vk::QueueFamilyScope" => 5,
        _ => return None,
    })
}
