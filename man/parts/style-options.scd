*--csv*
	Write CSV (RFC 4180) with one header row. Times are seconds with nine decimals,
	and an unknown value is empty. Several tables are separated by an empty line.

*--json*
	Write one JSON object that holds each table under its name, as an array of rows.
	An unknown value is null.
