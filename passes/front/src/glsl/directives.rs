//! `#extension` and `#pragma`.

use crate::internal::*;
use ast::Behavior;

/// The extensions that a shader may ask for. Most of what they bring is there whether or not it asks.
pub const EXTENSIONS: &[&str] = &[
    "GL_ARB_arrays_of_arrays",
    "GL_ARB_compute_shader",
    "GL_ARB_conservative_depth",
    "GL_ARB_cull_distance",
    "GL_ARB_derivative_control",
    "GL_ARB_enhanced_layouts",
    "GL_ARB_explicit_attrib_location",
    "GL_ARB_fragment_layer_viewport",
    "GL_ARB_gpu_shader5",
    "GL_ARB_sample_shading",
    "GL_ARB_separate_shader_objects",
    "GL_ARB_shader_bit_encoding",
    "GL_ARB_shader_draw_parameters",
    "GL_ARB_shader_image_load_store",
    "GL_ARB_shader_image_size",
    "GL_ARB_shader_storage_buffer_object",
    "GL_ARB_shader_texture_image_samples",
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
    "GL_ARB_uniform_buffer_object",
    "GL_ARB_viewport_array",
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
    "GL_KHR_vulkan_glsl",
];

impl Checker<'_> {
    pub fn extension(&mut self, name: ast::Name, behavior: Behavior) {
        let text = self.text(name.symbol);
        for &known in EXTENSIONS.iter().filter(|&&known| text == known || text == "all") {
            if behavior == Behavior::Disable {
                self.glsl.extensions.remove(known);
            } else {
                self.glsl.extensions.insert(known);
            }
        }
        if text != "all" && behavior != Behavior::Disable && !EXTENSIONS.contains(&text) {
            let report =
                if behavior == Behavior::Require { Diagnostic::error } else { Diagnostic::warning };
            self.diagnostics
                .push(report(name.span, format!("the extension `{text}` is not supported")));
        }
    }

    /// The specification has a compiler ignore the pragmas that it does not know.
    pub fn glsl_pragma(&mut self, name: ast::Name, tokens: &[ast::Name]) {
        let words = [&name].into_iter().chain(tokens).map(|word| self.text(word.symbol));
        self.glsl.all_invariant |= words.eq(["STDGL", "invariant", "(", "all", ")"]);
    }
}
