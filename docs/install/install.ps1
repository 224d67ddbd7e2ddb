# Installs the orvima command for this user: powershell -ExecutionPolicy Bypass -File install.ps1 SOURCE [EXTRAS]
# SOURCE is a checkout, a wheel or a git URL. EXTRAS is a list such as vision,compute, or all.
param([Parameter(Mandatory)][string]$Source, [string[]]$Extras = @())

function Fail($Message) {
    [Console]::Error.WriteLine("install.ps1: $Message")
    exit 1
}

function Find-Python($Before) {
    $check = "import sys; (3, 11) <= sys.version_info < (3, $Before) and print(sys.executable)"
    foreach ($command in 'py', 'python', 'py -3.14', 'py -3.13', 'py -3.12', 'py -3.11') {
        $program, $version = -split $command
        if ((Get-Command $program -ErrorAction SilentlyContinue) -and ($found = & $program $version -c $check 2>$null)) {
            if ($LASTEXITCODE -eq 0) { return $found }
        }
    }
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

# The first Python on which `voice` cannot listen, for lack of a wheel.
$tooNew = if ($with -match 'voice|all') { 15 } else { 99 }

if (Get-Command uv -ErrorAction SilentlyContinue) {
    uv tool install --quiet --force --reinstall-package orvima --compile-bytecode --python ">=3.11,<3.$tooNew" $wanted
    if ($LASTEXITCODE) { Fail 'uv could not install Orvima; its messages are above.' }
    $bin = uv tool dir --bin
} else {
    $python = Find-Python $tooNew
    if (-not $python) { $python = Find-Python 99 }
    if (-not $python) { Fail 'Orvima needs Python 3.11 or later, or uv: winget install astral-sh.uv' }
    # Not under AppData, where the Microsoft Store's Python hides what it writes from other programs.
    $venv = Join-Path $HOME '.local\share\orvima'
    $bin = Join-Path $HOME '.local\bin'
    # A newer source can have the same version number, which pip would skip.
    $again = @(if (Test-Path -LiteralPath "$venv\Scripts\orvima.exe") { '--force-reinstall' })
    & $python -m venv $venv
    if ($LASTEXITCODE) { Fail "$python cannot make a virtual environment." }
    & "$venv\Scripts\python.exe" -m pip install --quiet --disable-pip-version-check --prefer-binary @again $wanted
    if ($LASTEXITCODE) { Fail 'pip could not install Orvima; its messages are above.' }
    New-Item -ItemType Directory -Force -Path $bin | Out-Null
    Copy-Item -Force -LiteralPath "$venv\Scripts\orvima.exe" -Destination $bin -ErrorAction Stop
}

$command = Join-Path $bin 'orvima'
"Installed $(& $command --version) as $command"
if ($bin -notin ($env:PATH -split [IO.Path]::PathSeparator)) { "Add $bin to your PATH." }
'Next: orvima demo, then orvima install CLIENT'
