//! The pipelines and their IRs as text, generated from their declarations.

use crate::Extras;
use nanopass::{AnyStep, FormInfo, IrInfo};
use petgraph::visit::EdgeRef;
use std::collections::HashSet;

/// A pipeline's passes and IRs, with the forms that each pass removes and adds.
pub fn describe(name: &str, steps: &[AnyStep]) -> String {
    let mut text = format!("{name}\n");
    for step in steps {
        text += &format!("  {:<24} {} -> {}\n", step.name, step.from.name, step.to.name);
        text.extend(changes(step).map(|forms| format!("  {:<24}   {forms}\n", "")));
    }
    text
}

/// The IRs of some pipelines and the passes between them, for Graphviz.
pub fn dot(steps: &[AnyStep]) -> String {
    let mut text = String::from("digraph ladder {\n  node [shape=box, style=rounded]\n");
    let mut seen = HashSet::new();
    for step in steps {
        if seen.insert((step.name, step.from.name, step.to.name)) {
            let label: Vec<_> = [step.name.into()].into_iter().chain(changes(step)).collect();
            let (from, to, label) = (step.from.name, step.to.name, label.join("\n"));
            text += &format!("  {from:?} -> {to:?} [label={label:?}]\n");
        }
    }
    text + "}\n"
}

/// A line for the forms that a pass removes, and one for those that it adds, if there are any.
fn changes(step: &AnyStep) -> impl Iterator<Item = String> {
    let signed =
        [('-', step.from.members_not_in(step.to)), ('+', step.to.members_not_in(step.from))];
    let signed = signed.into_iter().filter(|(_, forms)| !forms.is_empty());
    signed.map(|(sign, forms)| format!("{sign} {}", forms.join(" ")))
}

/// The reference page of all IRs and forms, in Markdown.
pub fn manual(extras: &Extras) -> String {
    let ladder = extras.ladder();
    let code = |names: Vec<&str>| {
        names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" ")
    };
    let mut text = String::from(
        "# The IRs\n\nThis page is generated from the declarations by `nanoshade passes --markdown`.\n\n## The ladder\n\n\
         The front ends write `Glsl` and `Hlsl`, whose rungs meet at `OpenGl`. From there, a shader for Vulkan is `Source` as it stands. The `default` pipeline ends in `SpirvWithCalls`, or in `SpirvSsa` if a pass of yours needs one function, and `lowered` in `SpirvOffsets`.\n`NoLoops` and `Straight` are for targets with no flow control, and the rungs from `Shadowed` on are Direct3D's.\n\n\
         | IR | from | by the pass | what holds | removed | added |\n| --- | --- | --- | --- | --- | --- |\n",
    );
    for edge in ladder.edge_references() {
        let (from, to) = (&ladder[edge.source()], &ladder[edge.target()]);
        let (removed, added) = (code(from.members_not_in(to)), code(to.members_not_in(from)));
        text += &format!(
            "| `{}` | `{}` | `{}` | {} | {removed} | {added} |\n",
            to.name,
            from.name,
            edge.weight(),
            cell(to.summary)
        );
    }
    type Set = fn(&IrInfo) -> &'static [&'static FormInfo];
    let sets: [(&str, Set); 3] =
        [("Instructions", |ir| ir.ops), ("Types", |ir| ir.types), ("Variables", |ir| ir.variables)];
    for (title, set) in sets {
        text += &format!("\n## {title}\n\n| form | fields | meaning |\n| --- | --- | --- |\n");
        let mut seen = HashSet::new();
        for form in
            ladder.node_weights().copied().flat_map(set).filter(|form| seen.insert(form.name))
        {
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
