# fzf-ai for zsh. In ~/.zshrc:  eval "$(fzf-ai init zsh)"

fzf-ai-widget() {
  emulate -L zsh
  # After an open quote, the command's own quotes would mean the opposite.
  if [[ $CONTEXT != start ]]; then
    zle -M 'fzf-ai: finish or cancel this command first'
    return 1
  fi
  local line
  line=$(command fzf-ai --print </dev/tty)
  if (( $? != 0 && $? != 130 )); then
    zle -I  # draws the prompt below the error, not over it
    return 1
  fi
  if [[ -n $line ]]; then
    zle push-line
    BUFFER=$line
    zle accept-line
  fi
  zle reset-prompt
}
zle -N fzf-ai-widget

fzf-ai-bind() {
  local keymap
  for keymap in emacs viins vicmd; do
    bindkey -M $keymap "$1" fzf-ai-widget
  done
}
