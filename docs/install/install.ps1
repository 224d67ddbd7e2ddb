# Installs the orvima command for this user: powershell -ExecutionPolicy Bypass -File install.ps1 SOURCE [EXTRAS]
# SOURCE is a checkout, a wheel or a git URL. EXTRAS is a list such as vision,compute, or all.
param([Parameter(Mandatory)][string]$Source, [string[]]$Extras = @())

function Fail($Message) {
    [Console]::Error.WriteLine("install.ps1: $Message")
    exit 1
}

$with = if ($Extras) { "[$($Extras -join ',')]" } else { '' }
# An old pip takes no name before a URL that has no host.
$named = if ($with) { "orvima$with @ " } else { '' }
if ($Source -match '^git\+|://.*\.whl$') {
    $wanted = "$named$Source"
} elseif ($Source -match '://') {
    $wanted = "${named}git+$Source"
} elseif (Test-Path -LiteralPath $Source) {
    $wanted = (Resolve-Path -LiteralPath $Source).ProviderPath.TrimEnd('\') + $with
} else {
    Fail "there is no file or folder $Source"
}

if (Get-Command uv -ErrorAction SilentlyContinue) {
    uv tool install --quiet --force --reinstall-package orvima --compile-bytecode --python '>=3.11' $wanted
    if ($LASTEXITCODE) { Fail 'uv could not install Orvima; its messages are above.' }
    $bin = uv tool dir --bin
} else {
    $python = 'py', 'python' | Where-Object {
        if (Get-Command $_ -ErrorAction SilentlyContinue) {
            & $_ -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>$null | Out-Null
            $LASTEXITCODE -eq 0
        }
    } | Select-Object -First 1
    if (-not $python) { Fail 'Orvima needs Python 3.11 or later, or uv: winget install astral-sh.uv' }
    $venv = Join-Path $env:LOCALAPPDATA 'Orvima'
    $bin = Join-Path $HOME '.local\bin'
    # A newer source can have the same version number, which pip would skip.
    $again = @(if (Test-Path -LiteralPath "$venv\Scripts\orvima.exe") { '--force-reinstall' })
    & $python -m venv $venv
    if ($LASTEXITCODE) { Fail "$python cannot make a virtual environment." }
    & "$venv\Scripts\python.exe" -m pip install --quiet --disable-pip-version-check @again $wanted
    if ($LASTEXITCODE) { Fail 'pip could not install Orvima; its messages are above.' }
    New-Item -ItemType Directory -Force -Path $bin | Out-Null
    Copy-Item -Force -LiteralPath "$venv\Scripts\orvima.exe" -Destination $bin -ErrorAction Stop
}

$command = Join-Path $bin 'orvima'
"Installed $(& $command --version) as $command"
if ($bin -notin ($env:PATH -split [IO.Path]::PathSeparator)) { "Add $bin to your PATH." }
'Next: orvima demo, then orvima install CLIENT'
