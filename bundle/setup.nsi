; Setup.exe, for one Windows account. bundle/installer.py gives VERSION, BUNDLE, ICON and SETUP.
!ifdef TARGET
Target ${TARGET}
!endif
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
AllowSkipFiles off ; or a silent Setup would pass over what it cannot write, and report success

!include LogicLib.nsh
!include MUI2.nsh

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\RehabLens"
!define WINDOW "RehabLens Window.exe"

Name RehabLens
OutFile "${SETUP}"
BrandingText "RehabLens ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\RehabLens"
InstallDirRegKey HKCU "${KEY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs RehabLens ${VERSION} for your Windows account. It needs no network and no administrator.$\r$\n$\r$\nAn earlier version is replaced. Your clinic's records stay as they are."
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Every clinic's records and backups stay on this computer."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Stop REASON
    MessageBox MB_ICONEXCLAMATION "${REASON} Nothing was changed." /SD IDOK
    SetErrorLevel 2
    Quit
!macroend

; A running program cannot be opened for writing.
!macro StopIfRunning PROGRAM
    ${If} ${FileExists} "$INSTDIR\${PROGRAM}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${PROGRAM}" a
        ${If} ${Errors}
            !insertmacro Stop "RehabLens is open, or its folder cannot be changed. Close it, then try again."
        ${EndIf}
        FileClose $0
    ${EndIf}
!macroend

; An upgrade or an uninstall would take it for ours, and delete it.
!macro StopIfAnothers NAME
    ${If} ${FileExists} "$INSTDIR\${NAME}"
    ${AndIfNot} ${FileExists} "$INSTDIR\rehablens.exe"
        !insertmacro Stop "$INSTDIR already holds something called ${NAME}. Choose another folder."
    ${EndIf}
!macroend

; Only by name, and only where RehabLens is: someone may keep a clinic in the same folder.
!macro RemoveProgram
    !insertmacro StopIfRunning "${WINDOW}"
    !insertmacro StopIfRunning rehablens.exe
    ${If} ${FileExists} "$INSTDIR\rehablens.exe"
        RMDir /r "$INSTDIR\_internal"
        RMDir /r "$INSTDIR\licences"
        Delete "$INSTDIR\VERSION"
        Delete "$INSTDIR\${WINDOW}"
        ; While a held file is left over, this still marks the folder as ours.
        ${IfNot} ${FileExists} "$INSTDIR\_internal"
        ${AndIfNot} ${FileExists} "$INSTDIR\licences"
            Delete "$INSTDIR\rehablens.exe"
        ${EndIf}
    ${EndIf}
!macroend

Section
    !insertmacro StopIfAnothers _internal
    !insertmacro StopIfAnothers licences
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File "${BUNDLE}\rehablens.exe" ; first, so that a Setup cut short can be run again
    File /r /x rehablens.exe "${BUNDLE}\*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    SetOutPath "$PROFILE" ; where the shortcut starts
    CreateShortcut "$SMPROGRAMS\RehabLens.lnk" "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${KEY}" DisplayName RehabLens
    WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${KEY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${KEY}" NoModify 1
    WriteRegDWORD HKCU "${KEY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    ${If} ${FileExists} "$INSTDIR\rehablens.exe"
        SetErrorLevel 2
        Abort "Another program holds some of the files. Uninstall again later."
    ${EndIf}
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\RehabLens.lnk"
    DeleteRegKey HKCU "${KEY}"
SectionEnd
