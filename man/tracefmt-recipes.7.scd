tracefmt-recipes(7) "tracefmt"

# NAME

tracefmt-recipes - ten common tasks, each in one line

# DESCRIPTION

_run/_, _before/_ and _after/_ stand for traces in any format that *tracefmt*(7) lists: a
folder, a file, or several files.

## See it in Perfetto, with message arrows

```
tr2perfetto run/ -o run.pftrace
```

Open the file at https://ui.perfetto.dev. For an overview that needs only a browser, use
*trreport --html*.

## Where did the time go, and how much is MPI?

```
trreport --functionprofile --loadbalance --top 10 run/
```

## Which rank is everybody waiting for, and what was it doing?

```
trreport --rootcause --top 5 run/
```

The first row names the rank and the function whose work caused the most waiting.

## It is too big to load: seconds 40 to 42 of ranks 0 to 15, without tiny calls

```
tr2perfetto --time 40:42 --ranks 0-15 --min-duration 100us run/ -o part.pftrace
```

*trfilter* takes the same options, and keeps the part for other tools.

## Merge thousands of files on the login node

```
trmerge --jobs 2 run/ -o run.trs
```

It needs no MPI and no higher limit on open files. *-o tau.trc* gives TAU's merged format.

## Who sends how much to whom, in what sizes, as CSV

```
trreport --csv --messageprofile run/ > pairs.csv; trreport --csv --messageprofile --by size run/ > sizes.csv
```

## Is it imbalance or communication?

```
trreport --efficiency run/
```

_parallel_ is _load_balance_ times _communication_, so look at the lower of those two.

## What changed? Fail the build if it got worse

```
trdiff --fail-above 10% before/ after/
```

## The job was killed, or messages arrive before they are sent

```
trcheck run/; trmerge --sync run/ -o repaired.trs
```

*trcheck* says what is wrong and where each rank was. The output holds the whole part of
every file, with the clocks repaired.

## Convert it for Vampir, Scalasca, ViTE or Jumpshot

```
tr2otf2 run/ -o out.otf2; tr2slog2 run/ -o out.slog2
```

# SEE ALSO

*tracefmt*(7), *tracefmt-analyses*(7)
