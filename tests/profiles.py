"""Traces of samples alone, made from stacks of names."""

from producer import MS, Producer


def profile_of(path, weights, units=None):
    """`weights` gives milliseconds by stack, which is names from the outermost.
    An @ and what follows it is not part of the method's name."""
    trace = Producer()
    sites = {name: trace.site(trace.method(name.split("@")[0], (units or {}).get(name, "app.x")),
                              0, line=3, hits=False)
             for name in sorted({name for stack in weights for name in stack})}
    trace.flush(1000 * MS, cells=trace.sampled(
        {tuple(sites[name] for name in reversed(stack)): weight
         for stack, weight in weights.items()}))
    trace.save(path)
    return path
