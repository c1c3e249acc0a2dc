//! The pipelines and their IRs as text, generated from their declarations.

use crate::Pipeline;
use nanopass::{FormInfo, IrInfo};
use petgraph::visit::EdgeRef;

/// A pipeline's passes and IRs, with the forms that each pass removes and adds.
pub fn describe(pipeline: Pipeline, optimize: bool) -> String {
    let mut text = format!("{pipeline}\n");
    for step in pipeline.steps(optimize) {
        text += &format!("  {:<24} {} -> {}\n", step.name, step.from.name, step.to.name);
        for (sign, forms) in
            [('-', step.from.forms_not_in(&step.to)), ('+', step.to.forms_not_in(&step.from))]
        {
            if !forms.is_empty() {
                text += &format!("  {:<24}   {sign} {}\n", "", forms.join(" "));
            }
        }
    }
    text
}

/// The reference page of all IRs and forms, in Markdown.
pub fn manual() -> String {
    let ladder = nanoshade_pipelines::ladder();
    let code = |names: Vec<&str>| {
        names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" ")
    };
    let mut text = String::from(
        "# The IRs\n\nThis page is generated from the declarations by `nanoshade passes --markdown`.\n\n## The ladder\n\n\
         Both front ends write `Source`. The `default` pipeline ends in `Ssa`, and `lowered` in `VulkanOffsets`.\n`NoLoops` and `Straight` are for targets with no flow control.\n\n\
         | IR | from | by the pass | what holds | removed | added |\n| --- | --- | --- | --- | --- | --- |\n",
    );
    for edge in ladder.edge_references().filter(|edge| edge.source() != edge.target()) {
        let (from, to) = (&ladder[edge.source()], &ladder[edge.target()]);
        let (removed, added) = (code(from.forms_not_in(to)), code(to.forms_not_in(from)));
        text += &format!(
            "| `{}` | `{}` | `{}` | {} | {removed} | {added} |\n",
            to.name,
            from.name,
            edge.weight(),
            cell(to.summary)
        );
    }
    type Set = fn(&IrInfo) -> &'static [FormInfo];
    let sets: [(&str, Set); 3] =
        [("Instructions", |ir| ir.ops), ("Types", |ir| ir.types), ("Variables", |ir| ir.variables)];
    for (title, set) in sets {
        text += &format!("\n## {title}\n\n| form | fields | meaning |\n| --- | --- | --- |\n");
        let mut seen = std::collections::HashSet::new();
        for form in ladder.node_weights().flat_map(set).filter(|form| seen.insert(form.name)) {
            text += &format!(
                "| `{}` | {} | {} |\n",
                form.name,
                form.fields.join(", "),
                cell(form.summary)
            );
        }
    }
    let ops: Vec<_> = nanoshade_ir::Op::ALL.iter().map(nanopass::Keyword::keyword).collect();
    text + &format!("\n## Operations of `Math`\n\n{}\n", code(ops.iter().map(|op| &**op).collect()))
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
