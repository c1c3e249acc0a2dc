//! Which stage a unit is for.

use crate::Options;
use crate::internal::*;

/// The stage that the source names.
pub fn find(unit: &ast::Unit, options: &Options, start: Span) -> Result<Stage, Diagnostic> {
    for item in &unit.items {
        match item {
            ast::Item::Directive(ast::Directive::Pragma { name, tokens })
                if &unit[*name] == "shader_stage" =>
            {
                return named(tokens.get(1).map_or("", |&token| &unit[token]), name.span);
            }
            ast::Item::Function(function) if unit[function.name] == options.entry => {
                for attribute in &function.attributes {
                    let first = unit[attribute.arguments].first().map(|&first| unit[first].kind);
                    match (&*unit[attribute.path.name].to_ascii_lowercase(), first) {
                        ("numthreads", _) => return Ok(Stage::Compute),
                        ("shader", Some(ExprKind::String(name))) => {
                            return named(&unit[name], attribute.span);
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    let message =
        "the stage is not known: give it by the file's name, `--stage` or `#pragma shader_stage`";
    Err(Diagnostic::error(start, message))
}

/// Each function among `items` that has a body and `[shader("stage")]`.
pub fn entry_points(
    unit: &ast::Unit,
    items: &[ast::Item],
) -> Result<Vec<(String, Stage)>, Diagnostic> {
    let mut found = Vec::new();
    for item in items {
        match item {
            ast::Item::Namespace(_, inner) => found.extend(entry_points(unit, inner)?),
            ast::Item::Function(function) if function.result.has(Word::Export) => {
                return Err(Diagnostic::error(
                    function.name.span,
                    "a library that exports functions is not supported: Vulkan cannot link them",
                ));
            }
            ast::Item::Function(function) if function.body.is_some() => {
                for attribute in function
                    .attributes
                    .iter()
                    .filter(|one| unit[one.path.name].eq_ignore_ascii_case("shader"))
                {
                    if let Some(ExprKind::String(stage)) =
                        unit[attribute.arguments].first().map(|&first| unit[first].kind)
                    {
                        found.push((
                            unit[function.name].into(),
                            named(&unit[stage], attribute.span)?,
                        ));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(found)
}

fn named(name: &str, span: Span) -> Result<Stage, Diagnostic> {
    Ok(match name {
        "vertex" => Stage::Vertex,
        "tesscontrol" | "hull" => Stage::TessControl,
        "tesseval" | "domain" => Stage::TessEvaluation,
        "geometry" => Stage::Geometry,
        "fragment" | "pixel" => Stage::Fragment,
        "compute" => Stage::Compute,
        "task" | "amplification" => Stage::Task,
        "mesh" => Stage::Mesh,
        "raygen" | "raygeneration" => Stage::RayGeneration,
        "intersect" | "intersection" => Stage::Intersection,
        "anyhit" => Stage::AnyHit,
        "closest" | "closesthit" => Stage::ClosestHit,
        "miss" => Stage::Miss,
        "callable" => Stage::Callable,
        _ => return Err(Diagnostic::error(span, format!("the stage `{name}` is not supported"))),
    })
}
