//! Linking the files of a GLSL program.

use crate::stack::with_room;
use crate::{Includes, Options, Report, Shader, SourceFile, contained};

/// Links GLSL files, any number for each stage, as OpenGL links a program. Gives a shader for each
/// stage, in the pipeline's order. Their locations and bindings agree, and the first has the warnings.
///
/// ```
/// use nanoshade_compiler::{MemoryIncludes, Options, SourceFile, Stage, link};
///
/// let file = |name: &str, text: &str| SourceFile { name: name.into(), text: text.into(), stage: None };
/// let files = [
///     file("a.frag", "varying vec4 tint; void main() { gl_FragColor = tint; }"),
///     file("a.vert", "varying vec4 tint; void main() { tint = gl_Color; gl_Position = ftransform(); }"),
/// ];
/// let stages = link(&files, &Options::default(), &mut MemoryIncludes::default())?;
/// assert_eq!(stages[0].stage(), Stage::Vertex);
/// for stage in stages {
///     assert_eq!(stage.compile()?.spirv[0], 0x0723_0203);
/// }
/// # Ok::<(), nanoshade_compiler::Report>(())
/// ```
pub fn link(
    files: &[SourceFile],
    options: &Options,
    includes: &mut (dyn Includes + Send),
) -> Result<Vec<Shader>, Report> {
    let mut report = Report::about(files.first().map_or("", |first| &first.name));
    let front_ends: Vec<_> = files.iter().map(|file| file.front_end(options)).collect();
    // Any file that is not GLSL decides, so that the front end refuses it.
    let front_end =
        front_ends.iter().max_by_key(|one| one.language != crate::Language::Glsl).cloned();
    let front_end = front_end.unwrap_or_else(|| options.front_end(""));
    let said = &mut *report.0;
    let staged: Vec<_> = files
        .iter()
        .zip(&front_ends)
        .map(|(file, one)| (file.add_to(&mut said.sources), one.stage))
        .collect();
    let linked = contained(&said.name, || {
        Ok(nanoshade_front::link(
            &staged,
            &front_end,
            includes,
            &mut said.sources,
            &mut said.diagnostics,
        ))
    })?;
    let Some(modules) = linked else { return Err(report) };
    let modules = match contained(report.name(), || Ok(nanoshade_elaborate::link(modules)))? {
        Ok((modules, warnings)) => {
            warnings.into_iter().for_each(|warning| report.0.diagnostics.push(warning));
            modules
        }
        Err(error) => return Err(report.with(error)),
    };

    let stage = |module: nanopass::Module<_>| {
        let said = &mut *report.0;
        // A stage's entry is where its first file starts.
        let file = said.sources.file(module.function(module.entry()).span).unwrap_or(staged[0].0);
        let mut own = Report::about(said.sources.name(file));
        (own.0.sources, own.0.diagnostics) =
            (said.sources.clone(), std::mem::take(&mut said.diagnostics));
        with_room(|| Shader::holding(Box::new(module), file, own, options).opened())
    };
    modules.into_iter().map(stage).collect()
}
