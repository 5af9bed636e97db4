# EXIT STATUS

*0*
	Done.

*1*
	Done, but the input was damaged and only its whole part was used.

*2*
	No result.
