#compdef stridelab
local -a candidates
candidates=(${(f)"$(stridelab --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a candidates || _files
