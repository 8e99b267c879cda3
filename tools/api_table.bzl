"""Lists a vendor's functions from its installed header, so that no copy of the list can go stale."""

def api_table(name, header, script, flags = ""):
    """Makes the file `name` by running the sed `script` over the preprocessed `header`."""
    native.genrule(
        name = name + "_rule",
        outs = [name],
        cmd = "echo '#include <%s>' | cc -E -P %s - | sed -nE '%s' > $@" % (header, flags, script),
        tags = ["generated"],
    )
