"""Lays built files out as they are installed. Headers keep their path below include/."""

def _tree(ctx):
    outputs = []
    for target, path in ctx.attr.files.items():
        # A library target gives its archive first.
        files = target.files.to_list()
        for source in files if path.endswith("/") else files[:1]:
            name = path + source.path.rpartition("/include/" if path == "include/" else "/")[2] if path.endswith("/") else path
            output = ctx.actions.declare_file(ctx.attr.name + "/" + name)

            # Copies, since tracectl finds the rest of the tree from its own real path.
            ctx.actions.run_shell(
                inputs = [source],
                outputs = [output],
                command = 'cp "$1" "$2"',
                arguments = [source.path, output.path],
            )
            outputs.append(output)
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

tree = rule(
    implementation = _tree,
    attrs = {"files": attr.label_keyed_string_dict(allow_files = True)},
)
