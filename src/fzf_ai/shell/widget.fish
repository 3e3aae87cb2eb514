# fzf-ai for fish 3.4 or later. In ~/.config/fish/config.fish:  fzf-ai init fish | source

function fzf-ai-widget --description 'Find a coding-agent conversation and resume it'
    set -l line "$(command fzf-ai --print </dev/tty)"
    if not contains $status 0 130
        # A prompt of several lines is redrawn upwards, over the error.
        string repeat --no-newline --count (count (fish_prompt)) \n
    else if test -n "$line"
        set -l typed "$(commandline)"
        set -l cursor (commandline --cursor)
        function _fzf_ai_restore --on-event fish_postexec --inherit-variable typed --inherit-variable cursor
            functions --erase _fzf_ai_restore
            commandline --replace -- $typed
            commandline --cursor $cursor
        end
        commandline --replace -- $line
        commandline --function repaint execute
    end
    commandline --function repaint
end

function fzf-ai-bind --argument-names key
    for mode in default insert
        bind --mode $mode $key fzf-ai-widget
    end
end
