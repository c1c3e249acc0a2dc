//! `#extension` and `#pragma`.

use crate::internal::*;
use ast::Behavior;

/// The extensions that any shader may ask for.
pub const EXTENSIONS: &[&str] = &[
    "GL_EXT_control_flow_attributes",
    "GL_EXT_fragment_shader_barycentric",
    "GL_EXT_fragment_shading_rate",
    "GL_EXT_multiview",
    "GL_EXT_nonuniform_qualifier",
    "GL_EXT_samplerless_texture_functions",
    "GL_EXT_scalar_block_layout",
    "GL_EXT_shader_image_load_formatted",
    "GL_EXT_shader_integer_mix",
    "GL_EXT_texture_shadow_lod",
    "GL_GOOGLE_cpp_style_line_directive",
    "GL_GOOGLE_include_directive",
    "GL_KHR_shader_subgroup_arithmetic",
    "GL_KHR_shader_subgroup_ballot",
    "GL_KHR_shader_subgroup_basic",
    "GL_KHR_shader_subgroup_clustered",
    "GL_KHR_shader_subgroup_quad",
    "GL_KHR_shader_subgroup_shuffle",
    "GL_KHR_shader_subgroup_shuffle_relative",
    "GL_KHR_shader_subgroup_vote",
    "GL_KHR_vulkan_glsl",
    "GL_MESA_shader_integer_functions",
];

/// Those that only desktop GLSL has.
pub const DESKTOP_EXTENSIONS: &[&str] = &[
    "GL_AMD_conservative_depth",
    "GL_AMD_vertex_shader_layer",
    "GL_AMD_vertex_shader_viewport_index",
    "GL_ARB_ES2_compatibility",
    "GL_ARB_ES3_1_compatibility",
    "GL_ARB_arrays_of_arrays",
    "GL_ARB_compatibility",
    "GL_ARB_compute_shader",
    "GL_ARB_conservative_depth",
    "GL_ARB_cull_distance",
    "GL_ARB_derivative_control",
    "GL_ARB_draw_buffers",
    "GL_ARB_draw_instanced",
    "GL_ARB_enhanced_layouts",
    "GL_ARB_explicit_attrib_location",
    "GL_ARB_explicit_uniform_location",
    "GL_ARB_fragment_coord_conventions",
    "GL_ARB_fragment_layer_viewport",
    "GL_ARB_gpu_shader5",
    "GL_ARB_gpu_shader_fp64",
    "GL_ARB_sample_shading",
    "GL_ARB_separate_shader_objects",
    "GL_ARB_shader_atomic_counter_ops",
    "GL_ARB_shader_atomic_counters",
    "GL_ARB_shader_bit_encoding",
    "GL_ARB_shader_draw_parameters",
    "GL_ARB_shader_group_vote",
    "GL_ARB_shader_image_load_store",
    "GL_ARB_shader_image_size",
    "GL_ARB_shader_storage_buffer_object",
    "GL_ARB_shader_texture_image_samples",
    "GL_ARB_shader_texture_lod",
    "GL_ARB_shader_viewport_layer_array",
    "GL_ARB_shading_language_420pack",
    "GL_ARB_shading_language_include",
    "GL_ARB_shading_language_packing",
    "GL_ARB_tessellation_shader",
    "GL_ARB_texture_cube_map_array",
    "GL_ARB_texture_gather",
    "GL_ARB_texture_multisample",
    "GL_ARB_texture_query_levels",
    "GL_ARB_texture_query_lod",
    "GL_ARB_texture_rectangle",
    "GL_ARB_uniform_buffer_object",
    "GL_ARB_vertex_attrib_64bit",
    "GL_ARB_viewport_array",
    "GL_EXT_texture_array",
];

/// Those that only GLSL ES has.
pub const ES_EXTENSIONS: &[&str] = &[
    "GL_EXT_blend_func_extended",
    "GL_EXT_clip_cull_distance",
    "GL_EXT_conservative_depth",
    "GL_EXT_draw_buffers",
    "GL_EXT_frag_depth",
    "GL_EXT_geometry_point_size",
    "GL_EXT_geometry_shader",
    "GL_EXT_gpu_shader5",
    "GL_EXT_separate_shader_objects",
    "GL_EXT_shader_implicit_conversions",
    "GL_EXT_shader_io_blocks",
    "GL_EXT_shader_non_constant_global_initializers",
    "GL_EXT_shader_texture_lod",
    "GL_EXT_shadow_samplers",
    "GL_EXT_tessellation_point_size",
    "GL_EXT_tessellation_shader",
    "GL_EXT_texture_buffer",
    "GL_EXT_texture_cube_map_array",
    "GL_NV_shader_noperspective_interpolation",
    "GL_OES_EGL_image_external",
    "GL_OES_EGL_image_external_essl3",
    "GL_OES_geometry_point_size",
    "GL_OES_geometry_shader",
    "GL_OES_gpu_shader5",
    "GL_OES_sample_variables",
    "GL_OES_shader_image_atomic",
    "GL_OES_shader_io_blocks",
    "GL_OES_shader_multisample_interpolation",
    "GL_OES_standard_derivatives",
    "GL_OES_tessellation_point_size",
    "GL_OES_tessellation_shader",
    "GL_OES_texture_3D",
    "GL_OES_texture_buffer",
    "GL_OES_texture_cube_map_array",
    "GL_OES_texture_storage_multisample_2d_array",
    "GL_OES_viewport_array",
];

impl Checker<'_> {
    /// The extensions that this shader may ask for, without their `GL_`.
    fn known_extensions(&self) -> impl Iterator<Item = &'static str> + use<> {
        let own = if self.is_es() { ES_EXTENSIONS } else { DESKTOP_EXTENSIONS };
        EXTENSIONS.iter().chain(own).map(|name| &name["GL_".len()..])
    }

    pub(super) fn known_extension(&self, name: &str) -> Option<&'static str> {
        self.known_extensions().find(|&known| known == name)
    }

    pub fn extension(&mut self, name: ast::Name, behavior: Behavior) {
        let text = self.text(name.symbol);
        let short = text.strip_prefix("GL_").unwrap_or("");
        if self.is_es() && self.file.has_declarations {
            let report = if self.follows_glslc() { Diagnostic::warning } else { Diagnostic::error };
            self.diagnostics.push(report(
                name.span,
                "in GLSL ES, `#extension` must come before all declarations",
            ));
        }
        let is_named =
            |&known: &&str| known == short || (text == "all" && known != "ARB_compatibility");
        for known in self.known_extensions().filter(is_named) {
            if behavior == Behavior::Disable {
                self.file.extensions.remove(known);
            } else {
                self.file.extensions.insert(known);
            }
        }
        if text == "all" || behavior == Behavior::Disable || self.known_extension(short).is_some() {
            return;
        }
        // Build scripts probe for extensions by looking for these words, which are glslang's.
        let mut message = format!("extension not supported: {text}");
        if DESKTOP_EXTENSIONS.contains(&text) || ES_EXTENSIONS.contains(&text) {
            message +=
                if self.is_es() { " (it is for desktop GLSL)" } else { " (it is for GLSL ES)" };
        }
        let report =
            if behavior == Behavior::Require { Diagnostic::error } else { Diagnostic::warning };
        self.diagnostics.push(report(name.span, message));
    }

    /// The specification has a compiler ignore the pragmas that it does not know.
    pub fn glsl_pragma(&mut self, name: ast::Name, tokens: &[ast::Name]) {
        let words = [&name].into_iter().chain(tokens).map(|word| self.text(word.symbol));
        if words.eq(["STDGL", "invariant", "(", "all", ")"]) {
            self.file.all_invariant = true;
            if self.stage == Stage::Fragment && self.has(Feature::Es300) {
                self.error(
                    name.span,
                    "in GLSL ES, a fragment shader cannot make all outputs invariant".into(),
                );
            }
        }
    }
}
